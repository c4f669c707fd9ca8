package io.millrace.system.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Watermark;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens data folders that earlier releases left, one for each format of the manifests and of
 * blocks. None may ever be written again.
 *
 * <p>In each, the job {@code batch} has loaded the bundled sample twice. The stream {@code gauges}
 * has read all of it, and was stopped with its last 180 events unpublished. In format 5 they are in
 * an open segment.
 */
@Execution(ExecutionMode.SAME_THREAD)
class StoredDataIT {
  private static final String TOTALS =
      "SELECT sum(readings) AS readings, sum(litres) AS litres FROM ";
  private static final String SAMPLE = "{\"readings\":462,\"litres\":251966}\n";

  @TempDir private Path folder;

  @ParameterizedTest
  @MethodSource("formats")
  void itsSegmentsCatalogsSpecsTopicsAndStateOpenWhole(String format) throws Exception {
    unpack(format);
    Api api = new Api(Checkout.freePort());
    int kafkaPort = Checkout.freePort();
    Process server = Checkout.serve(folder, api, kafkaPort);
    try {
      Ledger ledger =
          Checkout.eventually("the staged events")
              .until(() -> api.ledger("gauges"), each -> each.inFlight() == 0);
      assertThat(ledger)
          .extracting(Ledger::read, Ledger::stored, Ledger::rejected)
          .containsExactly(480L, 462L, 1L);
      for (String datasource : List.of("gauges", "batch")) {
        assertThat(api.send("POST", "/millrace/v1/query", TOTALS + datasource).body())
            .isEqualTo(SAMPLE);
        assertThat(
                api.json("GET", "/millrace/v1/datasources/" + datasource + "/verification", "")
                    .path("faults"))
            .isEmpty();
      }
      assertThat(api.get("/millrace/v1/rejects?datasource=gauges").body())
          .contains("just after nine");

      Gauges.produce(
          "127.0.0.1:" + kafkaPort,
          "gauges",
          List.of("{\"time\":\"2025-06-01T08:00:00Z\",\"state\":\"normal\"}"));
      Checkout.eventually("one more event, and none again")
          .until(() -> api.ledger("gauges"), each -> each.read() == 481 && each.stored() == 463);
    } finally {
      server.descendants().forEach(ProcessHandle::destroyForcibly);
      server.destroyForcibly().waitFor();
    }
  }

  /** Format 3 also has the datasource {@code pulled}, with two pulls of twenty rows each. */
  @Test
  void itsPullsCanBeUndoneWithTheirWatermarks() throws Exception {
    unpack("3");
    Catalog catalog =
        new Manifests(new LocalStorage(folder.resolve("millrace-data/deep-storage")))
            .load("pulled");
    assertThat(catalog.watermark().hold().low()).isEqualTo("35");

    assertThat(catalog.commit(new CatalogUpdate.Rollback(null), null, 0)).isPresent();

    assertThat(catalog.watermark().mark()).isEqualTo("20");
    assertThat(catalog.watermark().audit().counts()).containsExactly(new Watermark.Count("15", 14));
    assertThat(catalog.served()).hasSize(1);
  }

  private void unpack(String format) throws Exception {
    Path archive =
        Path.of("src/test/resources/stored/format-" + format + ".tar.gz").toAbsolutePath();
    assertThat(
            new ProcessBuilder("tar", "-xzf", archive.toString())
                .directory(folder.toFile())
                .start()
                .waitFor())
        .isZero();
  }

  static Stream<String> formats() {
    return Stream.concat(
        IntStream.rangeClosed(1, Manifest.FORMAT).mapToObj(String::valueOf),
        Stream.of("2-blocks-2"));
  }
}
