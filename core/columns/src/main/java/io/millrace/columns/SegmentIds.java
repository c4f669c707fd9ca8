package io.millrace.columns;

/** The room in Druid's segment ids, which are {@code DATASOURCE_START_END_VERSION_PARTITION}. */
public final class SegmentIds {
  /** Druid's table takes as many characters, and a Historical names a file after each id. */
  public static final int MAX_BYTES = 255;

  private SegmentIds() {}

  /** The most bytes in the name of a datasource that has segments of such intervals. */
  public static int roomForName(Interval segment) {
    return MAX_BYTES - ("_" + segment + "_" + Interval.iso(0) + "_" + Short.MAX_VALUE).length();
  }
}
