package io.millrace.sink;

import com.google.common.util.concurrent.RateLimiter;
import io.millrace.event.Row;
import io.millrace.event.ValueText;
import io.millrace.ingest.SinkIngester;
import io.millrace.pipeline.RateLimit;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds all the writers that share it to a job's rates. */
public final class Throttle {
  private static final int STEPS_PER_SECOND = 20;

  /** A permit is a microsecond, so that one limiter serves both rates. */
  private static final int MICROS = 1_000_000;

  private final RateLimit pace;
  private final RateLimiter time = RateLimiter.create(MICROS, Duration.ofMillis(1));

  public Throttle(RateLimit pace) {
    this.pace = pace;
  }

  /** Gives the rows to the writer a few at a time. */
  Map<Integer, String> write(List<Row> rows, SinkIngester.Writer writer) throws IOException {
    if (!pace.hasRate()) {
      return writer.write(rows);
    }
    Map<Integer, String> refused = new HashMap<>();
    for (int from = 0, to = 0; from < rows.size(); from = to) {
      double seconds = 0;
      while (to < rows.size() && seconds * STEPS_PER_SECOND < 1) {
        seconds += seconds(rows.get(to++));
      }
      time.acquire(Math.max(1, (int) (seconds * MICROS)));
      int first = from;
      writer.write(rows.subList(from, to)).forEach((index, why) -> refused.put(first + index, why));
    }
    return refused;
  }

  private double seconds(Row row) {
    double forRow = pace.rowsPerSecond() > 0 ? 1.0 / pace.rowsPerSecond() : 0;
    return pace.bytesPerSecond() == 0
        ? forRow
        : Math.max(forRow, (double) bytes(row) / pace.bytesPerSecond());
  }

  private static long bytes(Row row) {
    if (row instanceof Row.Put put) {
      return Arrays.stream(put.values())
          .mapToLong(value -> value == null ? 0 : ValueText.of(value).length())
          .sum();
    }
    return row instanceof Row.Line line ? line.to() - line.from() : 0;
  }
}
