package io.millrace.catalog;

import io.millrace.storage.SafeNames;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How far incremental pulls have got. Values are numbers or ISO 8601 times.
 *
 * @param query a fingerprint of the database and the query
 * @param columns the watermark's column and the keys; empty before the first pull
 * @param mark the highest value that was stored; null if no row has had one
 * @param low the next pull reads from this value on; with none, it reads every row
 * @param seen the file that lists the stored rows which the next pull will meet again
 */
public record Watermark(
    String query,
    String columns,
    @Nullable String mark,
    @Nullable String low,
    @Nullable String seen) {
  public static final Watermark NONE = new Watermark("", "", null, null, null);

  private static final Pattern FILE = Pattern.compile("[^/]+/pulls/[-\\p{XDigit}]{36}");

  /** A name that no other pull will use. */
  public static String newFile(String datasource) {
    return SafeNames.of(datasource) + "/pulls/" + UUID.randomUUID();
  }

  static boolean isFile(String path) {
    return FILE.matcher(path).matches();
  }
}
