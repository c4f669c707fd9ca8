package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.Lineage;
import io.millrace.catalog.Load;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Watermark;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Header;
import io.millrace.chunk.Split;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Partitioning;
import io.millrace.ingest.EmptyColumn;
import io.millrace.ingest.Findings;
import io.millrace.ingest.NulledCount;
import io.millrace.segment.Shard;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class FrameTest {
  @Provide
  Arbitrary<Message> messages() {
    return Combinators.combine(
            Arbitraries.strings().ofMaxLength(20),
            Arbitraries.longs().between(1, Long.MAX_VALUE / 2))
        .flatAs((text, number) -> Arbitraries.of(everyKind(text, number)));
  }

  @Property(seed = "1", tries = 500)
  void decodesWhatItEncoded(@ForAll("messages") Message message, @ForAll byte[] payload) {
    Frame frame = Frame.decode(Frame.encode(message, payload));

    assertThat(frame.message()).isEqualTo(message);
    assertThat(frame.payloadBytes()).isEqualTo(payload);
  }

  @Property(seed = "2")
  void refusesOtherBytes(@ForAll byte[] bytes) {
    assertThatThrownBy(() -> Frame.decode(bytes)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void readsFormatOne() {
    assertThat(stored("{'type':'Flush','id':{'datasource':'weir','job':'j'},'discard':true}"))
        .isEqualTo(new Message.Flush(new PipelineId("weir", "j"), true));
  }

  @Test
  void readsEachKindOfSpecFromTheOneRecordOfEarlierReleases() {
    PipelineId stream = PipelineId.stream("weir");
    PipelineId index = new PipelineId("weir", "index_weir_1");
    PipelineId pull = new PipelineId("weir", "pull_weir_1");
    PipelineId replay = new PipelineId("weir", "replay_weir_1");

    assertThat(submission(stream, "'specFile':'a.json','relayed':true"))
        .isEqualTo(new StreamSpec(stream, "{}", "/", 7, StreamSpec.RUNNING, "a.json", true));
    assertThat(submission(index, "'files':['/a'],'fileRoots':['/'],'attached':true"))
        .isEqualTo(new JobSpec.Batch(index, "{}", "/", 7, List.of("/a"), List.of("/"), true));
    assertThat(submission(pull, "'files':[]")).isEqualTo(new JobSpec.Pull(pull, "{}", "/", 7));
    assertThat(submission(replay, "'replayBefore':9")).isInstanceOf(JobSpec.Replay.class);
    assertThat(
            Stream.of(
                    "'suspended':true",
                    "'suspended':true,'terminated':true",
                    "'suspended':true,'move':{'to':[],'resume':true,'claim':'c','claimedUntil':8}")
                .map(fields -> ((StreamSpec) submission(stream, fields)).state()))
        .containsExactly(
            StreamSpec.SUSPENDED, StreamSpec.TERMINATED, new OffsetMove(List.of(), true, "c", 8));
  }

  private static Message submission(PipelineId id, String fields) {
    return stored(
        "{'type':'Submission','id':%s,'spec':'{}','baseDir':'/','submittedAt':7,%s}"
            .formatted(new String(Json.write(id), UTF_8), fields));
  }

  private static Message stored(String json) {
    byte[] bytes = json.replace('\'', '"').getBytes(UTF_8);
    return Frame.decode(
            ByteBuffer.allocate(5 + bytes.length)
                .put((byte) 1)
                .putInt(bytes.length)
                .put(bytes)
                .array())
        .message();
  }

  private static List<Message> everyKind(String text, long number) {
    PipelineId id = new PipelineId(text, number % 2 == 0 ? null : text);
    Counts counts = Counts.of(Counter.READ, number).plus(Counter.STORED, 1);
    Interval interval = new Interval(-number, number);
    Chunk.Place place = place(text, number);
    SegmentFile file = file(text, number, interval);
    OpenSegment.Key open = new OpenSegment.Key(number, interval, number);
    OffsetRange read = new OffsetRange(text, text, 1, 2, 3, number);
    return List.of(
        new StreamSpec(
            id, text, text, number, new OffsetMove(List.of(), true, text, number), text, true),
        new StreamSpec(id, text, text, number, StreamSpec.TERMINATED, null, false),
        new JobSpec.Batch(id, text, text, number, List.of(text), List.of(), true),
        new JobSpec.Pull(id, text, text, number),
        new JobSpec.Replay(id, text, text, number, number, List.of(id)),
        new Message.Plan(id),
        new Report.Retired(id, counts, true),
        new Message.Lane(
            id,
            List.of(
                new Split(
                    text, number, 1, 2, JsonNodeFactory.instance.objectNode().put("key", text))),
            place,
            number,
            2),
        new Message.RawChunk(id, text, 4, Chunk.Place.START, 1),
        new Message.Packed(
            5, number, Message.Packed.Lag.BEHIND, new Message.Packed.Origin(text, text, 1, number)),
        new Message.Run(context(id, text, number), interval, 7, 8, number, Deadline.NONE)
            .from(origin(text, number)),
        new Message.Tick(),
        new Message.Bundle(),
        new Message.Flush(id, true, number),
        new Message.Audit(number, 3),
        audited(text, number),
        new Message.Commit(id, counts),
        new Message.Abandon(text, List.of(text)),
        new Message.Written(text, number, counts),
        new Report.Planned(
            id,
            Counts.NONE,
            true,
            number,
            0.5,
            List.of(interval),
            new CommitPrecondition.Pulled(Watermark.NONE, watermark(text)),
            new Load.Plan(number, Inputs.ofFiles(List.of("/" + text)), text)),
        new Report.Proposed(id, counts),
        new Report.Refused(id, counts, text),
        new Report.Failed(id, counts, text, true),
        new Report.Counted(id, counts, findings(text, number), read, List.of(open)),
        new Report.Held(id, counts, Hop.ROLLED_UP, 3, number, List.of(file), List.of(), 1, open),
        new Report.Publish(id, counts, number));
  }

  private static Findings findings(String text, long number) {
    return new Findings(
        List.of(new Findings.Reject(text, text)),
        List.of(new NulledCount(text, number, text)),
        List.of(new EmptyColumn(text, null)));
  }

  private static LiveOrigin origin(String text, long number) {
    return new LiveOrigin(
        new Inputs.Partition(text, text, 1), number, 2, new LiveOrigin.Merged(3, 5, number, 4));
  }

  private static Message audited(String text, long number) {
    Set<EpochId> epochs = Set.of(new EpochId(PipelineId.stream(text), number));
    return new Message.Audited(number, Hop.PARSED, 1, Map.of(text, number), epochs);
  }

  private static Watermark watermark(String text) {
    return new Watermark(
        text,
        text,
        text,
        null,
        text,
        new Watermark.Hold(text, List.of(text)),
        new Watermark.Audit(List.of(new Watermark.Count(text, 7)), 1));
  }

  private static Chunk.Place place(String text, long number) {
    return new Chunk.Place(
        number,
        3,
        new Header(";", List.of(text), true),
        Chunk.Content.EVENTS,
        new Framing.TypedRows(List.of(text), List.of()),
        new Chunk.Member(1, text),
        new Chunk.Trail(2, number),
        text);
  }

  private static SegmentFile file(String text, long number, Interval interval) {
    return new SegmentFile(
        text,
        interval,
        interval,
        1,
        2,
        3,
        List.of(text),
        List.of(),
        new Shard.Ranged(1, List.of(text), Collections.singletonList(null), null, true),
        Lineage.fresh(1, true, number),
        null,
        text,
        new SegmentFile.Layout("t", SegmentFile.Copy.ASKED));
  }

  private static BlockContext context(PipelineId id, String text, long number) {
    return new BlockContext(
        id,
        number,
        5,
        6,
        new Partitioning.Hashed(List.of(text), 2),
        number,
        true,
        text,
        new BlockContext.Rejects(
            RejectFile.Kind.EVENTS, new RejectFile.Rejecter(text, number, number)),
        number % 2 == 0);
  }
}
