package io.millrace.system.rejects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.RejectFile;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Header;
import io.millrace.chunk.Provenance;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectWriter;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Ingester;
import io.millrace.pipeline.Pipeline;
import io.millrace.system.fixtures.Checkout;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** How long rejects last, and in what form. */
class KeptRejectsTest extends RejectsFixture {
  private static final PipelineId STREAM = PipelineId.stream("gauges");

  @Test
  void theyAreReplayedByTheirOwnSpecAfterTheTopicsAreLost() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-09T05:00\nlock,never\n");
    fleet.run(spec("millis", ""));

    fleet.wipeTopics();
    fleet.startAll();

    assertThat(replay(null).counts().get(Counter.REJECTED)).isEqualTo(2);
    assertThat(groups()).containsExactly("timestamp ts 2 of 2");
    replay(spec("auto", ""));
    assertThat(fleet.rows("gauges")).containsExactly("1 [weir]", "709200000 [mill]");
    Ledger ledger = fleet.client().ledger("gauges").orElseThrow();
    assertThat(List.of(ledger.stored(), ledger.rejected(), ledger.lost()))
        .containsExactly(1L, 0L, 0L);
  }

  @Test
  void theyStayUntilTheyAreDeletedOrExpire() throws IOException {
    String first = fleet.run(spec("millis", "")).id().job();
    file = Files.writeString(folder.resolve("more.csv"), "site,ts\nweir,864000000\nlock,never\n");
    fleet.run(spec("millis", ""));

    fleet.edit("gauges", new CatalogUpdate.DeleteRejects(Long.MAX_VALUE, first));
    assertThat(groups()).containsExactly("timestamp ts 1 of 1");

    fleet.set("upkeep.keep-rejects", "PT1S");
    fleet.set("upkeep.keep-compacted", "PT1S");
    fleet.restart(new WriterService());
    Checkout.eventually("the rest to expire")
        .untilAsserted(() -> assertThat(rejectsFolder()).doesNotExist());
    assertThat(groups()).isEmpty();
  }

  @Test
  void noRollbackBringsBackThoseThatWereDeleted() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-09T05:00\nlock,never\n");
    fleet.run(spec("millis", ""));
    replay(spec("auto", ""));
    long replay = Iterables.getLast(fleet.catalog("gauges").changes()).number();

    fleet.edit("gauges", new CatalogUpdate.DeleteRejects(Long.MAX_VALUE, null));

    assertThat(rejectsFolder()).doesNotExist();
    assertThat(failureOf(new CatalogUpdate.Rollback(replay))).contains("have been deleted");
    assertThat(groups()).isEmpty();
    assertThat(fleet.rows("gauges")).containsExactly("1 [weir]", "709200000 [mill]");
  }

  @Test
  void aStreamsSmallFilesAreJoined() throws IOException {
    for (int hour = 0; hour < 3; hour++) {
      byte[] event = ("mill,1970-01-01T0" + hour + ":00").getBytes(UTF_8);
      Provenance provenance = new Provenance("inbox-0@" + hour, null, null, null);
      publish(
          RejectFile.Kind.EVENTS,
          new Reject(
              STREAM,
              provenance.origin(),
              "timestamp",
              "ts",
              "no time",
              provenance,
              null,
              1,
              event));
    }

    Checkout.eventually("one file").until(() -> rejectsFolder().toFile().list().length == 1);

    assertThat(groups()).containsExactly("timestamp ts 3 of 3");
    replay(
        spec("auto", "")
            .replace("\"findColumnsFromHeader\":true", "\"columns\":[\"site\",\"ts\"]"));
    assertThat(fleet.rows("gauges"))
        .containsExactly("0 [mill]", "3600000 [mill]", "7200000 [mill]");
  }

  @Test
  void aReplayBuildsABlockThatCouldNotBeMergedOrKeepsItAgain() throws IOException {
    Pipeline pipeline = CompiledSpec.read(spec("millis", ""), folder).pipeline();
    Header header = new Header(",", List.of("site", "ts"), false);
    Map<Interval, Rows> blocks = new HashMap<>();
    var unused =
        new Ingester(pipeline)
            .ingest(
                "a",
                0,
                new Chunk(Chunk.Place.START.with(header), "weir,1\nmill,2\n".getBytes(UTF_8)),
                blocks::put);
    Map.Entry<Interval, Rows> block = Iterables.getOnlyElement(blocks.entrySet());
    Message.Run run =
        new Message.Run(
            BlockContext.of(STREAM, pipeline, Duration.ofSeconds(1)),
            block.getKey(),
            2,
            block.getValue().schema().columnCount(),
            2,
            Deadline.NONE);
    for (byte[] bytes : List.of(EncodedBlock.encode(block.getValue()), new byte[] {1, 2, 3})) {
      publish(
          RejectFile.Kind.BLOCKS,
          Reject.internal(
              STREAM,
              new Findings.Reject("rolled-up-0@1", "no room"),
              2,
              Frame.encode(run, bytes)));
    }

    Ledger ledger = Ledger.of(List.of(replay(spec("millis", ""))));

    assertThat(List.of(ledger.read(), ledger.stored(), ledger.rejected(), ledger.lost()))
        .containsExactly(4L, 2L, 2L, 0L);
    assertThat(fleet.rows("gauges")).containsExactly("1 [weir]", "2 [mill]");
    assertThat(groups()).containsExactly("internal null 2 of 2");
  }

  private Path rejectsFolder() {
    return fleet.deepStorage().resolve("gauges/rejects");
  }

  /** As a stream would have, long ago. */
  private void publish(RejectFile.Kind kind, Reject reject) throws IOException {
    RejectFile written =
        RejectWriter.upload(
            fleet.fleet().storage(),
            "gauges",
            new BlockContext.Rejects(kind, null),
            0,
            target -> target.accept(reject));
    long commit = fleet.catalog("gauges").number();
    Counts counts = Counts.of(Counter.READ, reject.events());
    for (Counter counter : List.of(Counter.REJECTED, Counter.REJECTS_SENT, Counter.UPLOADED)) {
      counts = counts.plus(counter, reject.events());
    }
    fleet
        .client()
        .report(
            new Report.Proposed(STREAM, counts),
            Compressed.write(
                new CatalogUpdate.Streamed(
                    new CatalogUpdate.Append(List.of(), List.of()), List.of(written), List.of())));
    Checkout.eventually("its commit").until(() -> fleet.catalog("gauges").number() > commit);
  }
}
