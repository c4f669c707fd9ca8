package io.millrace.fleet.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Inputs;
import io.millrace.catalog.Load;
import io.millrace.catalog.Positions;
import io.millrace.chunk.Provenance;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.rejects.Reject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Time stands for the offset in the rejects topic too. The stream has published up to offset 10.
 */
class OldHistoryTest {
  private static final long SOURCE = 7;
  private static final Interval FIRST_DAY = new Interval(0, 1);
  private static final Interval SECOND_DAY = new Interval(1, 2);

  private final List<OldTopics.OldReject> rejects = new ArrayList<>();
  private final List<OldTopics.Reset> resets = new ArrayList<>();
  private final List<OldHistory.OldJob> jobs = new ArrayList<>();

  @Test
  void aRecordedResetTakesThePlaceOfWhatWasReadAgain() {
    streamRejects(0, 1);
    streamRejects(5, 2);
    streamRejects(12, 3);
    resets.add(new OldTopics.Reset("weir", "levels", 0, 13, 4, false, 4));

    assertThat(fates()).containsExactly("EVENTS", "gone", "LISTED");
  }

  @Test
  void thoseOfAnEarlierTopicOfTheSameNameCanStillBeReplayed() {
    streamRejects(50, 1);
    resets.add(new OldTopics.Reset("weir", "levels", 0, 51, 0, true, 2));

    assertThat(fates()).containsExactly("EVENTS");
  }

  @Test
  void afterAResetThatIsNotOnRecordEachEventIsReplayedOnceOrOnlyListed() {
    streamRejects(0, 1);
    streamRejects(3, 2);
    streamRejects(5, 3);
    streamRejects(3, 4);

    assertThat(fates()).containsExactly("EVENTS", "gone", "LISTED", "EVENTS");
  }

  @Test
  void aReplayThatCanBeUndoneKeepsWhatItRead() {
    job("index_a", 10, 1L, null, FIRST_DAY);
    jobRejects("index_a", 11, null);
    job("replay_b", 20, 2L, null, SECOND_DAY);
    jobRejects("replay_b", 21, 10L);
    job("replay_c", 30, null, null);
    jobRejects("replay_c", 31, 10L);

    assertThat(fates()).containsExactly("EVENTS by 1 until 2", "gone", "EVENTS by 2");
  }

  @Test
  void anUndoneReplayHasGivenThemBackAndAnUndoneJobHasNone() {
    job("index_a", 10, 1L, null, FIRST_DAY);
    jobRejects("index_a", 11, null);
    job("replay_b", 20, null, 25L, SECOND_DAY);
    jobRejects("replay_b", 21, 10L);
    job("index_c", 30, null, 35L, FIRST_DAY);
    jobRejects("index_c", 31, null);

    assertThat(fates()).containsExactly("EVENTS by 1", "gone", "gone");
  }

  @Test
  void aJobTakesThoseOfAnEarlierOneOnlyWithAllItsRows() {
    job("index_a", 10, null, null, FIRST_DAY);
    jobRejects("index_a", 11, null);
    job("index_b", 20, 2L, null, FIRST_DAY, SECOND_DAY);
    jobRejects("index_b", 21, null);
    job("index_c", 30, 3L, null, SECOND_DAY);

    assertThat(fates()).containsExactly("EVENTS until 2", "EVENTS by 2");
  }

  private List<String> fates() {
    OldHistory.Clues clues = new OldHistory.Clues(resets);
    rejects.forEach(clues::note);
    OldHistory history =
        new OldHistory(clues, jobs, List.of(new Positions("levels", "id", Map.of(0, 10L))));
    return rejects.stream()
        .map(history::fate)
        .map(kept -> kept.map(OldHistory.Kept::fate).map(OldHistoryTest::describe).orElse("gone"))
        .toList();
  }

  private static String describe(OldHistory.Fate fate) {
    return fate.shared().kind()
        + (fate.wroteBy() == null ? "" : " by " + fate.wroteBy())
        + (fate.hiddenBy() == null ? "" : " until " + fate.hiddenBy());
  }

  private void job(String name, long time, Long change, Long undoneAt, Interval... wrote) {
    PipelineId id = new PipelineId("weir", name);
    StoredSpec spec =
        id.isReplay()
            ? new JobSpec.Replay(id, "{}", "", time, time, null)
            : new JobSpec.Batch(id, "{}", "", time, List.of(), null, false);
    Job ended = Job.SUBMITTED.ended(time + 2);
    Load load =
        new Load(
            name,
            time,
            id.isReplay() ? Load.Kind.APPEND : Load.Kind.REPLACE,
            Load.inputsOf(Inputs.NONE, List.of(SOURCE)),
            List.of(wrote),
            null);
    jobs.add(
        new OldHistory.OldJob(
            spec, undoneAt == null ? ended : ended.undone(undoneAt), SOURCE, load, change));
  }

  private void streamRejects(long offset, long time) {
    add(null, "levels-0@" + offset, time, null);
  }

  private void jobRejects(String job, long time, Long firstAt) {
    add(
        job,
        "/levels.csv:2",
        time,
        firstAt == null ? null : new Provenance.Past(firstAt, null, 0, null));
  }

  private void add(String job, String origin, long time, Provenance.Past past) {
    Provenance provenance = new Provenance(origin, null, null, null, past);
    Reject reject =
        new Reject(
            new PipelineId("weir", job),
            origin,
            "timestamp",
            "ts",
            "no time",
            provenance,
            null,
            1,
            new byte[] {1});
    rejects.add(new OldTopics.OldReject(reject, time, time));
  }
}
