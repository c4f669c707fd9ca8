package io.millrace.fleet.upgrade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.catalog.Positions;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** The jobs and events that may have been under way when this process started. */
public record EarlierWork(
    Table<PipelineState> ledger, Table<Checkpoint> checkpoints, long startedAt) {
  /** Oldest first. */
  List<StoredSpec> jobs(List<StoredSpec> all) {
    return all.stream()
        .filter(spec -> spec.id().isJob() && spec.time() < startedAt)
        .sorted(Comparator.comparingLong(StoredSpec::time))
        .toList();
  }

  /** What must be committed before the fate of a datasource's old rejects is known, in words. */
  Optional<String> awaited(
      String datasource, List<StoredSpec> jobs, OldHistory.Clues clues, List<Positions> positions) {
    ledger.refresh();
    return jobs.stream()
        .filter(job -> progress(job.id()).phase() != Job.Phase.ENDED)
        .map(job -> "the job " + job.id().job() + " to end")
        .findFirst()
        .or(
            () ->
                Optional.of("the stream to publish")
                    .filter(same -> hasUnpublished(datasource, clues, positions)));
  }

  Job progress(PipelineId job) {
    return requireNonNull(ledger.values().getOrDefault(job.key(), PipelineState.empty(job)).job());
  }

  /** The commit of those offsets would look like a second reading of their rejects. */
  private boolean hasUnpublished(
      String datasource, OldHistory.Clues clues, List<Positions> positions) {
    for (Map.Entry<String, Checkpoint> each : checkpoints.refresh().entrySet()) {
      Checkpoint read = each.getValue();
      Long rejected =
          clues.offsets().furthest().get(new TopicPartition(read.topic(), read.partition()));
      Positions published =
          positions.stream()
              .filter(known -> known.topic().equals(read.topic()))
              .findFirst()
              .orElse(new Positions(read.topic(), null, Map.of()));
      if (rejected != null
          && each.getKey()
              .startsWith(Checkpoint.scope(datasource, requireNonNullElse(published.topicId(), "")))
          && published.offsets().getOrDefault(read.partition(), 0L)
              < Math.min(rejected + 1, read.next())) {
        return true;
      }
    }
    return false;
  }
}
