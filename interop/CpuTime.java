import com.lexicalscope.jewel.cli.CliFactory;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ctakes.core.pipeline.CliOptionals;
import org.apache.ctakes.core.pipeline.PiperFileReader;
import org.apache.ctakes.typesystem.type.structured.DocumentID;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.fit.factory.AnalysisEngineFactory;
import org.apache.uima.jcas.JCas;

/**
 * Takes PiperFileRunner's options, and writes to the file named by -o the CPU seconds that a warm JVM spends on a
 * note: the pipeline and XMI serialisation, without start-up, model loading, compilation or garbage collection.
 */
public final class CpuTime {
  private static final int WARM_UP_PASSES = 2;

  public static void main(String[] args) throws Exception {
    CliOptionals options = CliFactory.parseArguments(CliOptionals.class, args);
    PiperFileReader piper = new PiperFileReader();
    piper.setCliOptionals(options);
    piper.getBuilder().set("LookupXml", args[List.of(args).indexOf("-l") + 1]);  // release 4 reads it so
    piper.loadPipelineFile(options.getPiperPath());
    AnalysisEngine engine = AnalysisEngineFactory.createEngine(piper.getBuilder().getAnalysisEngineDesc());
    JCas cas = engine.newJCas();
    List<Path> notes;
    try (Stream<Path> files = Files.list(Path.of(options.getInputDirectory()))) {
      notes = files.sorted().toList();
    }
    for (int i = 0; i < WARM_UP_PASSES; i++) {
      pass(engine, cas, notes);
    }
    double seconds = pass(engine, cas, notes) / notes.size();
    Files.writeString(Path.of(options.getOutputDirectory()), Double.toString(seconds));
  }

  private static double pass(AnalysisEngine engine, JCas cas, List<Path> notes) throws Exception {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long start = threads.getCurrentThreadCpuTime();
    for (Path note : notes) {
      cas.reset();
      cas.setDocumentText(Files.readString(note));
      DocumentID id = new DocumentID(cas);
      id.setDocumentID(note.getFileName().toString());
      id.addToIndexes();
      engine.process(cas);
      XmiCasSerializer.serialize(cas.getCas(), OutputStream.nullOutputStream());
    }
    return (threads.getCurrentThreadCpuTime() - start) / 1e9;
  }
}
