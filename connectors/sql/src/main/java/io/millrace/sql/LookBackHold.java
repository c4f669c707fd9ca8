package io.millrace.sql;

import io.millrace.catalog.Watermark;
import io.millrace.chunk.BadInputException;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * On PostgreSQL, lets the start of the look-back rise to a value only when every transaction that
 * was open when that value was read has ended.
 */
record LookBackHold(Session session, Axis axis) {
  /** Most transactions end this soon, which saves holding the look-back open for them. */
  private static final Duration SHORT_WAIT = Duration.ofMillis(500);

  /** For when the look-back has too many rows to be held open. */
  private static final Duration LONG_WAIT = Duration.ofMinutes(10);

  /** Where the next look-back starts, and what keeps it from starting higher. */
  record Start(@Nullable BigDecimal low, Watermark.@Nullable Hold hold) {}

  /** {@code due} is where it would start if no transaction were open, and has just been read. */
  Start start(Query rows, Watermark from, BigDecimal due) throws SQLException, IOException {
    OpenTransactions transactions = new OpenTransactions(session);
    List<String> open = transactions.outlasting(transactions.now(), SHORT_WAIT);
    if (open.isEmpty()) {
      return new Start(due, null);
    }
    Start held = held(from, new Watermark.Hold(axis.print(due), open), transactions.now());
    if (canBeListed(rows.from(axis, held.low))) {
      return held;
    }
    open = transactions.outlasting(open, LONG_WAIT);
    if (!open.isEmpty()) {
      throw new BadInputException(
          "the look-back has too many rows to be held open for %s; pull again when those transactions have ended"
              .formatted(open));
    }
    return new Start(due, null);
  }

  /**
   * An earlier hold is seen through first, so that a database that is never idle still moves on.
   */
  private Start held(Watermark from, Watermark.Hold latest, Set<String> open) {
    BigDecimal low = from.low() == null ? null : axis.stored(from.low());
    Watermark.Hold earlier = from.hold();
    if (earlier == null) {
      return new Start(low, latest);
    }
    List<String> left = OpenTransactions.remaining(earlier.transactions(), open);
    return left.isEmpty()
        ? new Start(axis.stored(earlier.low()).min(axis.stored(latest.low())), latest)
        : new Start(low, new Watermark.Hold(earlier.low(), left));
  }

  /** Leaves room for the rows that come before they are listed. */
  private boolean canBeListed(Query rows) throws SQLException {
    session.begin(null);
    long count;
    try (ResultSet row = session.query(rows.select("COUNT(*)"))) {
      row.next();
      count = row.getLong(1);
    }
    session.rollback();
    return count < Seen.MAX_ROWS / 10 * 9;
  }
}
