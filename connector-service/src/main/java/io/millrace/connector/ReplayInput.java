package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Replayable;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Split;
import io.millrace.columns.Interval;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Rejecters;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.rejects.RecordOrigin;
import io.millrace.fleet.rejects.RejectReader;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a replay reads: the rejects that its datasource's catalog lists, each by its own spec. */
final class ReplayInput implements BatchInput {
  /** The list of them must fit one record. The next replay reads the rest. */
  private static final int MAX_FILES = 5_000;

  /** Every chunk carries them, so any more give way to one that spans them. */
  private static final int MAX_BARRED = 1_000;

  private final JobSpec.Replay replay;
  private final Specs specs;
  private final FleetClient client;
  private final Catalogs catalogs;
  private final DeepStorage storage;

  ReplayInput(
      JobSpec.Replay replay,
      Specs specs,
      FleetClient client,
      Catalogs catalogs,
      DeepStorage storage) {
    this.replay = replay;
    this.specs = specs;
    this.client = client;
    this.catalogs = catalogs;
    this.storage = storage;
  }

  @Override
  public void list(SplitList list) throws IOException {
    String datasource = replay.id().datasource();
    // Only one of two could commit, but a sink would have taken the rows of both.
    PipelineId first = Iterables.getFirst(client.runningReplays(datasource), replay.id());
    if (!replay.id().equals(first)) {
      throw new BadInputException("wait for the replay " + requireNonNull(first).job() + " to end");
    }
    List<CommitPrecondition.Read> read = new ArrayList<>();
    for (Replayable.Portion portion :
        catalogs.latest(datasource, catalog -> new Replayable(catalog).portions())) {
      if (read.size() < MAX_FILES && !isBarredBlock(portion)) {
        read.add(portion.read());
        list.add(
            portion.file().path(),
            0,
            new Replayable.Portion(portion.file(), portion.rejecter(), fewer(portion.barred())));
      }
    }
    list.replay(new CommitPrecondition.Replayed(read));
  }

  @Override
  public SplitReader open(Split split, Chunk.Place start) throws IOException {
    Replayable.Portion portion =
        split
            .details(Replayable.Portion.class)
            .orElseThrow(() -> new BadInputException("an earlier release began it; replay again"));
    PipelineId rejecter = Rejecters.id(replay.id().datasource(), portion.rejecter());
    Map<Optional<String>, Framing> byTopic = new HashMap<>();
    return new RejectChunks(
        storage,
        portion,
        reject ->
            byTopic.computeIfAbsent(
                RecordOrigin.of(reject.origin())
                    .map(RecordOrigin::topic)
                    .filter(topic -> !rejecter.isJob() && !topic.equals(RecordOrigin.INBOX)),
                topic -> framing(portion.barred(), rejecter, topic)),
        start);
  }

  /** Chooses the spec. A stream that has moved on to another topic no longer has the right one. */
  private Framing framing(List<Interval> barred, PipelineId rejecter, Optional<String> topic) {
    StoredSpec known = specs.known(rejecter);
    StoredSpec spec =
        known != null
            ? known
            : catalogs
                .latest(rejecter.datasource(), catalog -> Rejecters.recall(catalog, rejecter))
                .orElse(null);
    StoredSpec asPosted =
        new StreamSpec(
            rejecter, replay.spec(), replay.baseDir(), 0, StreamSpec.SUSPENDED, null, false);
    if (replay.mends() == null
        || spec == null
        || (replay.mends().contains(rejecter) && reads(asPosted, topic))) {
      return new Framing.Rejected(barred, null, null, null);
    }
    if (known == null && (Rejecters.lacksSecrets(spec) || !specs.compiles(spec))) {
      return new Framing.Rejected(
          barred,
          null,
          null,
          "the catalog does not keep all that its spec needs, such as secrets; replay with that spec");
    }
    return reads(spec, topic)
        ? new Framing.Rejected(barred, rejecter.key(), known == null ? spec.spec() : null, null)
        : new Framing.Rejected(
            barred,
            null,
            null,
            "the stream no longer reads "
                + topic.orElseThrow()
                + "; replay with a spec of that topic");
  }

  /** A job's spec names no topic, so it reads whatever it was said to mend. */
  private boolean reads(StoredSpec spec, Optional<String> topic) {
    return topic.isEmpty()
        || !(specs.source(spec) instanceof Source.Endless source)
        || (source instanceof Source.Kafka kafka && kafka.reads(topic.get()));
  }

  /** A block's rows are not parsed again, so it is replayed whole or stays as it is. */
  private boolean isBarredBlock(Replayable.Portion portion) throws IOException {
    if (portion.file().kind() != RejectFile.Kind.BLOCKS || portion.barred().isEmpty()) {
      return false;
    }
    try (RejectReader reader = new RejectReader(storage, portion.file())) {
      Message.Run run = (Message.Run) Frame.decode(requireNonNull(reader.next()).bytes()).message();
      return portion.barred().stream().anyMatch(run.interval()::overlaps);
    }
  }

  private static List<Interval> fewer(List<Interval> barred) {
    return barred.size() <= MAX_BARRED
        ? barred
        : List.of(Interval.of(Interval.union(barred).span()));
  }
}
