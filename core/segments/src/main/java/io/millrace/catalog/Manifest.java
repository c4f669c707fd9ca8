package io.millrace.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One atomic commit to a datasource.
 *
 * @param number counts a datasource's commits from 1, with no gaps
 * @param job the batch job that made it; null for a stream
 */
public record Manifest(
    int format, String datasource, long number, @Nullable String job, List<Segment> segments) {
  public static final int FORMAT = 1;
}
