package io.millrace.system.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.storage.DeepStorage;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import io.millrace.system.fixtures.S3Server;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Jobs that read a real S3 server: by its API, over plain HTTP, and as deep storage. {@code make
 * test-servers} runs it.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ObjectIT {
  private static final int EVENTS = 200_000;
  private static final String SMALL_SPLITS = "'splitHintSpec':{'maxSplitSize':'3MiB'}";

  private S3Server s3;
  private Tap tap;
  private InProcessFleet fleet;
  private Replica connector;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    s3 = new S3Server(Files.createDirectory(folder.resolve("s3")));
    tap = new Tap(URI.create(s3.endpoint()).getPort());
    fleet =
        new InProcessFleet(
            folder,
            Map.of(
                "deep-storage",
                "s3://deep",
                "storage.endpoint",
                s3.endpoint(),
                "storage.create.bucket",
                "true"));
    connector =
        fleet.startWithConnectorApart(
            Map.of("MILLRACE_DEEP_STORAGE", "s3://deep", "MILLRACE_STORAGE_ENDPOINT", endpoint()));
    try (DeepStorage bucket = s3.open("input")) {
      put(bucket, "gauges/a b+c.json", Gauges.events(0, EVENTS - 10_000), false);
      put(bucket, "gauges/2025/d.json.gz", Gauges.events(EVENTS - 10_000, EVENTS), true);
      put(bucket, "gauges/notes.txt", List.of("not an event"), false);
    }
  }

  @AfterAll
  void stop() throws IOException {
    connector.close();
    fleet.close();
    tap.close();
    s3.close();
  }

  @ParameterizedTest
  @EnumSource(Mishap.class)
  void objectsAreSplitAndGoOnAfterAMishap(Mishap mishap) throws IOException {
    PipelineState job =
        mishap.during(
            fleet,
            connector,
            tap,
            7 << 20,
            spec(
                "s3" + mishap,
                "{'type':'s3','prefixes':['s3://input/gauges/'],'objectGlob':'**.json*'}"));

    assertThat(job.counts().get(Counter.SPLITS_PLANNED)).isGreaterThan(3);
    assertExact(job);
  }

  @ParameterizedTest
  @EnumSource(Mishap.class)
  void soDoSignedAddresses(Mishap mishap) throws IOException {
    String uris =
        Stream.of("gauges/a b+c.json", "gauges/2025/d.json.gz")
            .map(key -> "'" + S3Server.signed(endpoint(), "input", key) + "'")
            .collect(Collectors.joining(","));

    assertExact(
        mishap.during(
            fleet,
            connector,
            tap,
            7 << 20,
            spec("http" + mishap, "{'type':'http','uris':[" + uris + "]}")));
  }

  @ParameterizedTest
  @EnumSource(Mishap.class)
  void soDoSegments(Mishap mishap) throws IOException {
    String name = "druid" + mishap;
    PipelineState first =
        fleet.run(
            spec(name, "{'type':'s3','prefixes':['s3://input/gauges/'],'objectGlob':'**.json*'}")
                .replace("\"splitHintSpec", "\"maxRowsPerSegment\":20000,\"splitHintSpec"));
    long stored =
        fleet.published(name).files().stream()
            .mapToLong(file -> s3.size("deep", file.path()))
            .sum();

    PipelineState again =
        mishap.during(
            fleet,
            connector,
            tap,
            stored * 2 / 3,
            spec(name, "{'type':'druid','dataSource':'" + name + "','interval':'2024/2026'}"));

    assertExact(again);
    assertThat(again.counts().get(Counter.SEGMENTS_HIDDEN))
        .isEqualTo(first.counts().get(Counter.SEGMENTS_STORED));
  }

  @Test
  void anObjectThatIsReplacedHalfWayIsReadAgainWhole() throws IOException {
    try (DeepStorage bucket = s3.open("input")) {
      put(bucket, "changing.json", Gauges.events(1_000, 1_000 + EVENTS), false);
      tap.allow(5 << 20);
      PipelineId job =
          fleet.submitJob(spec("changing", "{'type':'s3','uris':['s3://input/changing.json']}"));
      tap.awaitStall();
      put(bucket, "changing.json", Gauges.events(0, EVENTS), false);
      tap.cut();

      assertThat(fleet.finish(job).id().attempt()).isEqualTo(2);
      fleet.published("changing").assertHolds(LongStream.range(0, EVENTS));
    }
  }

  @Test
  void whatCannotBeReadIsNamedAtOnce() {
    Map.of(
            "'uris':['s3://input/absent']", "s3://input/absent: it does not exist",
            "'prefixes':['s3://input/absent']", "no object is under",
            "'prefixes':['s3://input/'],'properties':{'accessKeyId':'test','secretAccessKey':'hunter2'}",
                "403")
        .forEach(
            (source, cause) ->
                assertThat(fleet.run(spec("wrong", "{'type':'s3'," + source + "}")).job().failure())
                    .contains(cause)
                    .doesNotContain("hunter2"));
  }

  private void assertExact(PipelineState job) throws IOException {
    assertThat(job.job().failure()).isNull();
    assertThat(job.id().attempt()).isOne();
    fleet.published(job.id().datasource()).assertHolds(LongStream.range(0, EVENTS));
  }

  private String endpoint() {
    return "http://127.0.0.1:" + tap.port();
  }

  private static void put(DeepStorage bucket, String key, List<String> lines, boolean gzip)
      throws IOException {
    bucket.write(
        key,
        object -> {
          try (OutputStream out = gzip ? new GZIPOutputStream(object) : object) {
            out.write(String.join("\n", lines).getBytes(UTF_8));
          }
          return key;
        });
  }

  private static String spec(String datasource, String source) {
    return Gauges.spec(
        "index_parallel", datasource, false, "'inputSource':" + source, SMALL_SPLITS);
  }
}
