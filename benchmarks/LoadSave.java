import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/**
 * LoadSave DESCRIPTOR TARGET WARM_UP FILE... prints the CPU seconds in which Java UIMA loads and saves the files.
 * The JVM is warm, and its compiler's time is not counted.
 */
public final class LoadSave {
  private static final int WARM_UP_PASSES = 300;

  public static void main(String[] args) throws Exception {
    var types = UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(args[0]));
    CAS cas = CasCreationUtils.createCas(types, null, null);
    for (int i = 0; i < WARM_UP_PASSES; i++) {
      pass(cas, List.of(args[2]), args[1]);
    }
    System.out.println(pass(cas, Arrays.asList(args).subList(3, args.length), args[1]));
  }

  private static double pass(CAS cas, List<String> files, String target) throws Exception {
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (String file : files) {
      cas.reset();
      try (InputStream in = Files.newInputStream(Path.of(file));
          OutputStream out = Files.newOutputStream(Path.of(target))) {
        XmiCasDeserializer.deserialize(in, cas, true);
        XmiCasSerializer.serialize(cas, out);
      }
    }
    return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
  }
}
