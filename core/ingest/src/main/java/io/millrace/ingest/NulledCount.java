package io.millrace.ingest;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * Values of a numeric column that were stored as null because they are not numbers.
 *
 * @param cut whether they are instead numbers whose fraction a long column cut off
 */
public record NulledCount(
    String column,
    long count,
    String example,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean cut) {
  /** What tells one count from another. */
  record Key(String column, boolean cut) {}

  public NulledCount(String column, long count, String example) {
    this(column, count, example, false);
  }

  Key key() {
    return new Key(column, cut);
  }

  NulledCount plus(long more) {
    return new NulledCount(column, count + more, example, cut);
  }
}
