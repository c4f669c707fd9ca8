package io.millrace.control;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.millrace.catalog.Watermark;
import io.millrace.columns.Interval;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A task's report in Druid's form, with Millrace's ledger beside it. */
public record TaskReport(Section ingestionStatsAndErrors, Ledger millrace) {
  /** One report. */
  public record Section(String type, String taskId, Payload payload) {}

  /** What it says. */
  public record Payload(
      String ingestionState,
      Phases<List<ParseError>> unparseableEvents,
      Phases<RowStats> rowStats,
      @Nullable String errorMsg,
      boolean segmentAvailabilityConfirmed,
      long segmentAvailabilityWaitTimeMs,
      long segmentsPublished) {}

  /** Millrace reads its input once, so nothing happens in the first of Druid's phases. */
  public record Phases<T>(T determinePartitions, T buildSegments) {}

  /** A rejected event. Its {@code input} says where it is; the rejects API has its bytes. */
  public record ParseError(String input, String errorType, List<String> details) {
    static List<ParseError> of(Ledger ledger) {
      return ledger.firstRejects().stream()
          .map(reject -> new ParseError(reject.origin(), "unparseable", List.of(reject.reason())))
          .toList();
    }
  }

  static TaskReport of(Tasks.Entry task) {
    Ledger ledger = task.ledger();
    Job job = task.job();
    Payload payload =
        new Payload(
            job.isOver() && job.failure() == null ? "COMPLETED" : "BUILD_SEGMENTS",
            new Phases<>(List.of(), ParseError.of(ledger)),
            new Phases<>(new RowStats(0, 0, 0, 0, 0), RowStats.of(task.state())),
            job.failure(),
            false,
            0,
            ledger.segments());
    return new TaskReport(new Section("ingestionStatsAndErrors", task.id(), payload), ledger);
  }

  /** The same as text. A task has no process, and so no log of its own. */
  static String log(Tasks.Entry task) {
    Ledger ledger = task.ledger();
    Job job = task.job();
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s submitted %s, of type %s, for %s"
            .formatted(
                Interval.iso(task.submittedAt()),
                task.id(),
                task.type(),
                task.state().id().datasource()));
    if (task.state().id().attempt() > 1) {
      lines.add(
          "its input changed while it was interrupted, so it started over; this is attempt "
              + task.state().id().attempt());
    }
    ledger
        .firstRejects()
        .forEach(reject -> lines.add("rejected " + reject.origin() + ": " + reject.reason()));
    ledger
        .notNumbers()
        .forEach(
            nulled ->
                lines.add(
                    "column %s is null for %d values that are not numbers"
                        .formatted(nulled.column(), nulled.count())));
    ledger
        .fractionsCut()
        .forEach(
            cut ->
                lines.add(
                    "column %s is long, and cut the fraction off %d values"
                        .formatted(cut.column(), cut.count())));
    if (ledger.missed() > 0) {
      lines.add(Watermark.missedWarning(ledger.missed()));
    }
    lines.add(
        "events: %d read, %d stored, %d filtered, %d rejected, %d in flight"
            .formatted(
                ledger.read(),
                ledger.stored(),
                ledger.filtered(),
                ledger.rejected(),
                ledger.inFlight()));
    lines.add(ledger.effect());
    lines.add(
        job.failure() != null
            ? "FAILED: " + job.failure()
            : job.endedAt() != null
                ? Interval.iso(job.endedAt()) + " SUCCESS"
                : job.status() + ": " + Ascii.toLowerCase(job.phase().name()));
    return lines.stream()
        .map(line -> CharMatcher.javaIsoControl().replaceFrom(line, ' ') + "\n")
        .collect(Collectors.joining());
  }
}
