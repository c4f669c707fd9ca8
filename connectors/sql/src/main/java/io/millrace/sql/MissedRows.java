package io.millrace.sql;

import io.millrace.catalog.Watermark;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Notices rows that have appeared behind the look-back, by counting those that lie there at each
 * pull. The latest stretches are counted apart, so that a purge of old rows does not hide them.
 */
record MissedRows(Session session, Axis axis) {
  private static final int STRETCHES = 8;

  /** The earlier audit, brought up to a look-back that starts at {@code low}. */
  Watermark.Audit audit(Query rows, Watermark.Audit earlier, @Nullable BigDecimal low)
      throws SQLException {
    if (low == null) {
      return earlier;
    }
    List<String> bounds = new ArrayList<>();
    earlier.counts().forEach(count -> bounds.add(count.below()));
    if (!bounds.contains(axis.print(low))) {
      bounds.add(axis.print(low));
    }
    List<Watermark.Count> counts = count(rows.where(axis.is("<", low)), bounds);
    long missed = earlier.missed();
    long gainedBelow = 0;
    for (int i = 0; i < earlier.counts().size(); i++) {
      long gained = counts.get(i).rows() - earlier.counts().get(i).rows();
      missed += Math.max(0, gained - gainedBelow);
      gainedBelow = gained;
    }
    return new Watermark.Audit(
        List.copyOf(counts.subList(Math.max(0, counts.size() - STRETCHES), counts.size())), missed);
  }

  private List<Watermark.Count> count(Query rows, List<String> bounds) throws SQLException {
    String columns =
        bounds.stream()
            .map(bound -> axis.is("<", axis.stored(bound)))
            .map(under -> "COUNT(CASE WHEN " + under + " THEN 1 END)")
            .collect(Collectors.joining(", "));
    List<Watermark.Count> counts = new ArrayList<>();
    try (ResultSet row = session.query(rows.select(columns))) {
      row.next();
      for (String bound : bounds) {
        counts.add(new Watermark.Count(bound, row.getLong(counts.size() + 1)));
      }
    }
    return counts;
  }
}
