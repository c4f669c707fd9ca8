import com.sun.management.OperatingSystemMXBean;
import io.millrace.morphline.Chain;
import io.millrace.morphline.Failure;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.Receiver;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.kitesdk.morphline.api.Record;

/** Gives each line of a folder's files to the Morphlines library, and prints the CPU seconds. */
public final class LibraryLoop implements Receiver {
  private static final String CONFIG =
      """
      morphlines : [{ id : lines, importCommands : ["org.kitesdk.**"], commands : [
        { readJson {} }
        { extractJsonPaths { paths : { ts : /ts, site : /site, litres : /litres } } }
      ] }]
      """;

  private long records;

  public static void main(String[] args) throws IOException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long began = system.getProcessCpuTime();
    LibraryLoop counts = new LibraryLoop();
    long lines = 0;
    try (Chain chain =
            Morphline.compile("lines", CONFIG, MorphlineOptions.trusted()).start(counts);
        DirectoryStream<Path> files = Files.newDirectoryStream(Path.of(args[0]))) {
      for (Path file : files) {
        for (String line : Files.readAllLines(file)) {
          chain.process(line.getBytes(StandardCharsets.UTF_8));
          lines++;
        }
      }
    }
    if (counts.records != lines) {
      throw new IllegalStateException(lines + " lines gave " + counts.records + " records");
    }
    System.out.println((system.getProcessCpuTime() - began) / 1e9);
  }

  @Override
  public void accept(Record record) {
    records++;
  }

  @Override
  public void reject(Failure failure) {
    records++;
  }
}
