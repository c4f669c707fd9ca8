package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.catalog.Watermark;
import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.ingest.EmptyColumn;
import io.millrace.ingest.Findings;
import io.millrace.ingest.NulledCount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** How a command ends: its ledger in words, and as a JSON report if one is asked for. */
final class Summary {
  @picocli.CommandLine.Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Write the counts here, as JSON.")
  private @Nullable Path report;

  boolean isWanted() {
    return report != null;
  }

  /** Fails before the work, not after it, if the report cannot be written. */
  void checkWritable() throws IOException {
    if (report != null) {
      Files.write(report, new byte[0]);
    }
  }

  void show(Ledger ledger) throws IOException {
    show(ledger, true);
  }

  /** A task that {@code reads} no input has no events to account for. */
  void show(Ledger ledger, boolean reads) throws IOException {
    if (report != null) {
      Files.writeString(report, new String(Json.write(ledger), UTF_8) + "\n");
    }
    if (!reads) {
      return;
    }
    for (Findings.Reject reject : ledger.firstRejects()) {
      Messages.warn("rejected " + reject.origin() + ": " + reject.reason());
    }
    for (NulledCount nulled : ledger.notNumbers()) {
      Messages.warn(
          "column %s is null for %s, such as \"%s\""
              .formatted(
                  nulled.column(),
                  count(
                      nulled.count(), "value that is not a number", "values that are not numbers"),
                  nulled.example()));
    }
    for (NulledCount cut : ledger.fractionsCut()) {
      Messages.warn(
          "column %s is long, and cut the fraction off %s, such as %s; a double would keep it"
              .formatted(cut.column(), count(cut.count(), "value", "values"), cut.example()));
    }
    for (EmptyColumn empty : ledger.neverValued()) {
      Messages.warn(
          "column "
              + empty.column()
              + " never had a value"
              + (empty.similarField() == null
                  ? ""
                  : "; the input has a field \"" + empty.similarField() + "\""));
    }
    if (ledger.missed() > 0) {
      Messages.warn(Watermark.missedWarning(ledger.missed()));
    }
    Messages.say(
        "read %,d = stored %,d + filtered %,d + rejected %,d%s%s"
            .formatted(
                ledger.read(),
                ledger.stored(),
                ledger.filtered(),
                ledger.rejected(),
                term("discarded", ledger.inFlight() + ledger.discarded()),
                term("lost", ledger.lost())));
  }

  static String count(long count, String one, String many) {
    return "%,d %s".formatted(count, count == 1 ? one : many);
  }

  private static String term(String name, long count) {
    return count == 0 ? "" : " + %s %,d".formatted(name, count);
  }
}
