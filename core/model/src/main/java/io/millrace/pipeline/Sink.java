package io.millrace.pipeline;

import io.millrace.plugin.Plugins;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** Where a pipeline's rows go, if not into segments. Each arrives at least once. */
public non-sealed interface Sink extends Destination {
  /** A new writer, which contacts nothing yet. The plugins may have a driver that it needs. */
  RowSink open(Plugins plugins);

  /**
   * Whether a row that is written again replaces itself, in a place that the source does not read.
   */
  default boolean overwrites(Source source) {
    return false;
  }

  /** Whether {@link RowSink#beginJob} may make the target, so that it cannot be checked before. */
  default boolean preparesJob() {
    return false;
  }

  /** Whether {@link RowSink#endJob} has work to do. */
  default boolean closesJob() {
    return false;
  }

  /** Takes each row as a line of delimited text. */
  interface Text extends Sink {
    TextStyle style();
  }

  /**
   * How a row is written as a line.
   *
   * @param isCsv whether values are quoted where they need it, and bytes are written as text
   */
  record TextStyle(
      String separator, boolean isCsv, String nullText, @Nullable DateTimeFormatter timeFormat) {}
}
