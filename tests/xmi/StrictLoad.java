import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Feature;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.resource.metadata.TypeSystemDescription;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/**
 * Loads XMI strictly with Java UIMA. Each line of input holds, between tabs: a file, where to save it again (or
 * nothing), and its descriptors. Each line of output is "failed", or "loaded" and the text under each indexed reading.
 */
public class StrictLoad {
  public static void main(String[] arguments) throws Exception {
    Map<List<String>, CAS> cases = new HashMap<>();
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      List<String> fields = List.of(line.split("\t"));
      List<String> descriptors = fields.subList(2, fields.size());
      if (!cases.containsKey(descriptors)) {
        cases.put(descriptors, create(descriptors));
      }
      CAS cas = cases.get(descriptors);
      cas.reset();
      try (InputStream in = new FileInputStream(fields.get(0))) {
        XmiCasDeserializer.deserialize(in, cas, false);
      } catch (Exception refusal) {
        System.out.println("failed");
        continue;
      }
      System.out.println("loaded" + readings(cas));
      if (!fields.get(1).isEmpty()) {
        try (OutputStream out = new FileOutputStream(fields.get(1))) {
          XmiCasSerializer.serialize(cas, out);
        }
      }
    }
  }

  private static CAS create(List<String> paths) throws Exception {
    List<TypeSystemDescription> parts = new ArrayList<>();
    for (String path : paths) {
      parts.add(UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(new File(path))));
    }
    return CasCreationUtils.createCas(CasCreationUtils.mergeTypeSystems(parts), null, null);
  }

  private static String readings(CAS cas) {
    StringBuilder texts = new StringBuilder();
    for (Iterator<CAS> views = cas.getViewIterator(); views.hasNext(); ) {
      for (AnnotationFS annotation : views.next().getAnnotationIndex()) {
        Feature technique = annotation.getType().getFeatureByBaseName("discoveryTechnique");
        Feature attribute = annotation.getType().getFeatureByBaseName("attribute");
        boolean isMention = annotation.getType().getShortName().endsWith("Mention");
        if (isMention && annotation.getIntValue(technique) == 3
            || attribute != null && String.valueOf(annotation.getStringValue(attribute)).contains("resolvedText")) {
          texts.append('\t').append(annotation.getCoveredText().replaceAll("[^!-~]+", " "));
        }
      }
    }
    return texts.toString();
  }
}
