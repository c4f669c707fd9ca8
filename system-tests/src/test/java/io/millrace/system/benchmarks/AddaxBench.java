package io.millrace.system.benchmarks;

import static io.millrace.system.fixtures.AddaxJobs.connection;
import static io.millrace.system.fixtures.AddaxJobs.job;
import static io.millrace.system.fixtures.AddaxJobs.plugin;
import static io.millrace.system.fixtures.KuduServer.column;
import static io.millrace.system.fixtures.KuduServer.decimal;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.millrace.system.fixtures.AddaxJobs;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.KuduServer;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kudu.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The CPU of Addax jobs that write a text file, beside bare loops. {@code make bench-addax} runs
 * it.
 */
class AddaxBench {
  private static final int ROWS = Integer.getInteger("rows", 5_000_000);

  /** Fewer, since on Arm its server is emulated. */
  private static final int KUDU_ROWS = Integer.getInteger("kudu-rows", 1_500_000);

  private static final double MAX_RATIO = 1.3;
  private static final Pattern MINUTES_AND_SECONDS = Pattern.compile("(\\d+)m([\\d.]+)s");

  @TempDir private Path folder;

  @Test
  void measure() throws Exception {
    try (Database database = new Database(Database.Kind.POSTGRESQL);
        KuduServer kudu = new KuduServer()) {
      database.execute(
          "CREATE TABLE readings AS SELECT id, timestamp '2020-01-01' + id * interval '7 seconds' AS taken_at, 'site ' || id * 31 % 1200 AS site,"
              + " (random() * 55 - 15)::numeric(5, 2) AS celsius, (random() * 90000)::int AS litres FROM generate_series(1::bigint, "
              + ROWS
              + ") id");
      String table = connection(database, "'table':['readings']") + ",'column':['*']";
      kudu.create(
          "readings",
          column("id", Type.INT64),
          column("taken_at", Type.UNIXTIME_MICROS),
          column("site", Type.STRING),
          decimal("celsius", 5, 2),
          column("litres", Type.INT32));
      Ran filled =
          AddaxJobs.run(
              folder,
              job(
                  "",
                  plugin("postgresqlreader", table + ",'where':'id <= " + KUDU_ROWS + "'"),
                  plugin("kuduwriter", kudu.table("readings"))));
      assertThat(filled.status()).as(filled.err()).isZero();

      double sql = ratio("PostgreSQL", database.url(), plugin("postgresqlreader", table));
      Path text = Files.move(folder.resolve("bare.txt"), folder.resolve("readings.csv"));
      assertThat(
              List.of(
                  sql,
                  ratio(
                      "text",
                      text.toString(),
                      plugin("txtfilereader", "'path':'readings.csv','column':['*']")),
                  ratio(
                      "Kudu",
                      kudu.cluster.getMasterAddressesAsString(),
                      plugin("kudureader", kudu.table("readings")))))
          .allMatch(ratio -> ratio <= MAX_RATIO);
    }
  }

  private double ratio(String kind, String address, String reader) throws Exception {
    Path job =
        Files.writeString(
            folder.resolve("job.json"),
            job(
                "",
                reader,
                plugin("txtfilewriter", "'path':'.','fileName':'out','writeMode':'truncate'")));
    double own =
        cpuSeconds(Checkout.ROOT.resolve("bin/millrace").toString(), "run", job.toString());
    double bare =
        cpuSeconds(
            Path.of(System.getProperty("java.home"), "bin/java").toString(),
            "-XX:+UseParallelGC",
            "-Duser.timezone=UTC",
            "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
            "-cp",
            System.getProperty("java.class.path"),
            BareLoops.class.getName(),
            kind,
            address,
            "bare.txt");
    assertThat(linesHash("out.txt")).as(kind).isEqualTo(linesHash("bare.txt"));
    System.out.printf(
        "From %s: %.1f CPU s, and the bare loop %.1f: %.2f times%n", kind, own, bare, own / bare);
    return own / bare;
  }

  /** The shell's last line gives the user and system time of its children. */
  private double cpuSeconds(String... command) throws Exception {
    ProcessBuilder shell =
        new ProcessBuilder(Lists.newArrayList("bash", "-ec", "\"$@\"; times", "-"))
            .directory(folder.toFile())
            .redirectErrorStream(true);
    shell.command().addAll(List.of(command));
    shell
        .environment()
        .put(
            "JAVA_TOOL_OPTIONS",
            "-Djdk.net.hosts.file=" + System.getProperty("jdk.net.hosts.file"));
    Process process = shell.start();
    List<String> lines = process.inputReader().lines().toList();
    assertThat(process.waitFor()).as("%s", lines).isZero();
    return MINUTES_AND_SECONDS
        .matcher(lines.get(lines.size() - 1))
        .results()
        .mapToDouble(
            time -> 60 * Double.parseDouble(time.group(1)) + Double.parseDouble(time.group(2)))
        .sum();
  }

  /** The same for the same lines in any order. */
  private long linesHash(String file) throws IOException {
    try (Stream<String> lines = Files.lines(folder.resolve(file))) {
      return lines.mapToLong(String::hashCode).sum();
    }
  }
}
