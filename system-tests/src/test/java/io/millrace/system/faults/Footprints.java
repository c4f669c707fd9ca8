package io.millrace.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/** What a fleet takes up over time, on Linux. */
final class Footprints {
  /**
   * How far the most in the last third may lie above the most in the second: a tenth, and this
   * much.
   */
  private static final Map<String, Long> SLACK =
      Map.of(
          "memory MiB",
          0L,
          "threads",
          0L,
          "open files",
          20L,
          "state MiB",
          32L,
          "topic MiB",
          32L,
          "partitions",
          0L);

  private final List<Map<String, Long>> samples = new ArrayList<>();

  /** The topics are the fleet's own, without the rejects, which it keeps for good. */
  Map<String, Long> take(List<Process> processes, Path state, Path kafka) throws IOException {
    Map<String, Long> sample = new TreeMap<>();
    for (Process process : processes) {
      Path proc = Path.of("/proc", String.valueOf(process.pid()));
      sample.merge("memory MiB", status(proc, "RssAnon:") >> 10, Long::sum);
      sample.merge("threads", status(proc, "Threads:"), Long::sum);
      sample.merge("open files", (long) proc.resolve("fd").toFile().list().length, Long::sum);
    }
    FileStore disk = Files.getFileStore(state);
    sample.put("state MiB", (disk.getTotalSpace() - disk.getUnallocatedSpace()) >> 20);
    List<File> partitions =
        FileUtils.streamFiles(kafka.toFile(), true, "log")
            .filter(log -> log.getParentFile().getName().matches("millrace\\.(?!rejects).*"))
            .toList();
    sample.put("topic MiB", partitions.stream().mapToLong(File::length).sum() >> 20);
    sample.put("partitions", partitions.stream().map(File::getParent).distinct().count());
    samples.add(sample);
    return sample;
  }

  /** The first third is left for warming up. */
  void assertFlat() {
    int third = samples.size() / 3;
    assertThat(SLACK.keySet())
        .allSatisfy(
            name -> {
              long before = most(name, samples.subList(third, 2 * third));
              long after = most(name, samples.subList(2 * third, samples.size()));
              System.out.printf("%s: at most %,d, and then %,d%n", name, before, after);
              assertThat(after)
                  .as(name)
                  .isLessThanOrEqualTo(before + before / 10 + SLACK.get(name));
            });
  }

  private static long most(String name, List<Map<String, Long>> some) {
    return some.stream().mapToLong(sample -> sample.get(name)).max().orElseThrow();
  }

  private static long status(Path proc, String key) throws IOException {
    return Files.readAllLines(proc.resolve("status")).stream()
        .filter(line -> line.startsWith(key))
        .mapToLong(line -> Long.parseLong(StringUtils.getDigits(line)))
        .sum();
  }
}
