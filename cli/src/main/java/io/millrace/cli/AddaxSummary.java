package io.millrace.cli;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.millrace.event.BadEventException;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.rejects.Reject;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Outcome;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Ends an Addax job as Addax does: with its dirty records, and a summary that scripts look for. */
final class AddaxSummary {
  /** Addax's status for a job that has failed. */
  static final int FAILED = 2;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Clock clock;
  private final Instant start;
  private final Multiset<BadEventException.Kind> dirty = HashMultiset.create();

  AddaxSummary(Clock clock) {
    this.clock = clock;
    start = clock.instant();
  }

  void showDirty(Outcome.Rejection rejection) {
    dirty.add(rejection.cause().kind());
    if (dirty.size() <= Findings.REJECTS_KEPT) {
      Messages.warn(
          "dirty record: "
              + Ascii.truncate(
                  Reject.of(PipelineId.stream("job"), rejection).shown().replace("\t", "\\t"),
                  500,
                  "..."));
    }
  }

  void show(Ledger ledger, long bytes) {
    Instant end = clock.instant();
    long seconds = Math.max(1, Duration.between(start, end).toSeconds());
    long rows = ledger.read() - ledger.filtered();
    line("Job start  at", TIME.format(start));
    line("Job end    at", TIME.format(end));
    line("Job took secs", seconds + "s");
    line("Total   bytes", bytes);
    line("Average   bps", bytes / seconds + "B/s");
    line("Average   rps", rows / seconds + "rec/s");
    line("Number of rec", rows);
    line("Failed record", ledger.rejected());
  }

  /** As in Addax, a row that a transformer drops is one of its successes. */
  void showTransformed(Ledger ledger) {
    long refusedLater = dirty.count(BadEventException.Kind.SINK);
    line("Transformer success records", ledger.read() - ledger.rejected() + refusedLater);
    line("Transformer failed  records", dirty.count(BadEventException.Kind.TRANSFORM));
    line("Transformer filter  records", ledger.filtered());
  }

  private static void line(String label, Object value) {
    Messages.say("%-26s: %19s".formatted(label, value));
  }
}
