package io.millrace.sql;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A user's query, and a condition on its result. */
record Query(String sql, @Nullable String condition) {
  Query where(String more) {
    return new Query(sql, condition == null ? "(" + more + ")" : condition + " AND (" + more + ")");
  }

  /** The rows from a value on or, with none, all of them. */
  Query from(Axis axis, @Nullable BigDecimal low) {
    return low == null ? this : where(axis.is(">=", low));
  }

  /** Untouched if there is no condition, since not everything that gives rows can be a subquery. */
  String all() {
    return condition == null ? sql : select("*");
  }

  /** The query has lines of its own, in case it ends with a comment. */
  String select(String what) {
    return "SELECT "
        + what
        + " FROM (\n"
        + sql
        + "\n) millrace_query"
        + (condition == null ? "" : " WHERE " + condition);
  }
}
