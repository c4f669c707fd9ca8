import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import org.kitesdk.morphline.api.Record;

/** Feeds an engine one message per line, and measures the warm CPU time of its thread. */
final class Rounds {
  private static final int WARM_UP_ROUNDS = 8;
  private static final long ROUND_NANOS = 300_000_000;

  private long records;
  private boolean checking = true;
  private int checksum;

  interface Engine {
    void feed(byte[] message) throws IOException;
  }

  void accept(Record record) {
    records++;
    if (checking) {
      checksum = 31 * checksum + new TreeMap<>(record.getFields().asMap()).toString().hashCode();
    }
  }

  /** Prints the median microseconds per record, and a checksum of one pass's records. */
  void measure(Path input, Engine engine) throws IOException {
    List<byte[]> messages =
        Files.readAllLines(input).stream()
            .map(line -> line.getBytes(StandardCharsets.UTF_8))
            .toList();
    double[] micros = new double[7];
    for (int round = -WARM_UP_ROUNDS; round < micros.length; round++) {
      records = 0;
      long start = cpuNanos();
      do {
        for (byte[] message : messages) {
          engine.feed(message);
        }
        checking = false;
      } while (cpuNanos() - start < ROUND_NANOS);
      micros[Math.max(round, 0)] = (cpuNanos() - start) / 1e3 / records;
    }
    Arrays.sort(micros);
    System.out.println(micros[micros.length / 2] + " " + checksum);
  }

  private static long cpuNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }
}
