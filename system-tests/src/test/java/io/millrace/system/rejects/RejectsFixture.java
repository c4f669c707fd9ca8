package io.millrace.system.rejects;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Ingested;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.FleetFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A fleet, and a file with bad events to give it. */
abstract class RejectsFixture extends FleetFixture {
  private static final String SPEC =
      """
      {'type':'index','dataSchema':{'dataSource':'gauges','timestampSpec':{'column':'ts','format':'%s'},'dimensionsSpec':{'dimensions':['site']},'granularitySpec':{'rollup':false}},
       'ioConfig':{'inputSource':{'type':'local','files':['%s']},'inputFormat':{'type':'csv','findColumnsFromHeader':true}},'tuningConfig':{%s}}""";

  Path file;

  @BeforeEach
  void start() throws IOException {
    fleet.startAll();
    file =
        Files.writeString(
            folder.resolve("gauges.csv"),
            "site;ts\nweir;1\nmill;1970-01-02\nrace;1970-01-03\n"
                + "x".repeat(1 << 20)
                + ";1970-01-04\nlock;never\npool;2;surplus\n");
  }

  void undoLatest() throws IOException {
    long change = fleet.catalog("gauges").toUndo(null, 0).number();
    assertThat(failureOf(new CatalogUpdate.Rollback(change))).isNull();
  }

  String failureOf(CatalogUpdate edit) {
    return fleet.edit("gauges", edit).job().failure();
  }

  void awaitReading(PipelineId job) {
    Checkout.eventually("the job to be planned")
        .until(() -> fleet.client().state(job).job().phase() == Job.Phase.READING);
  }

  String spec(String timeFormat, String tuning) {
    return Ingested.json(SPEC.formatted(timeFormat, file, tuning));
  }

  PipelineState replay(String spec) {
    return fleet.finish(fleet.fleet().submitters().forOperator().replay("gauges", spec).id());
  }

  List<String> groups() {
    return fleet.fleet().rejects().groups("gauges").stream()
        .map(
            group ->
                "%s %s %d of %d"
                    .formatted(group.kind(), group.field(), group.replayable(), group.count()))
        .toList();
  }
}
