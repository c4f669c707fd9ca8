package io.millrace.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * What background compaction knows of a stream's file.
 *
 * @param appendedAt when the newest of its rows was uploaded
 * @param level how many merges of equals its rows have been through
 * @param settles how many times all of its interval has been merged
 * @param settled whether it came out of the last of those
 * @param seldom whether its stream was live and published seldom, so that merging gains little
 */
public record Lineage(
    int maxRows,
    boolean rollup,
    long appendedAt,
    int level,
    int settles,
    boolean settled,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean seldom) {
  public static Lineage fresh(int maxRows, boolean rollup, long now) {
    return new Lineage(maxRows, rollup, now, 0, 0, false, false);
  }
}
