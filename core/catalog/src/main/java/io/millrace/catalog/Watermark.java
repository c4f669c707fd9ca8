package io.millrace.catalog;

import static java.util.Objects.requireNonNullElse;

import io.millrace.storage.SafeNames;
import java.util.List;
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
 * @param hold set while open transactions keep {@code low} from rising
 */
public record Watermark(
    String query,
    String columns,
    @Nullable String mark,
    @Nullable String low,
    @Nullable String seen,
    @Nullable Hold hold,
    Audit audit) {
  public static final Watermark NONE = new Watermark("", "", null, null, null, null, Audit.NONE);

  private static final Pattern FILE = Pattern.compile("[^/]+/pulls/[-\\p{XDigit}]{36}");

  /** Where the look-back may start once all of these transactions have ended. */
  public record Hold(String low, List<String> transactions) {}

  /**
   * What lies behind the look-back, where no pull reads.
   *
   * @param counts in rising order
   * @param missed the rows that have appeared there since the first pull
   */
  public record Audit(List<Count> counts, long missed) {
    public static final Audit NONE = new Audit(List.of(), 0);
  }

  /** How many rows the query had under a value. */
  public record Count(String below, long rows) {}

  public Watermark {
    // Manifests of format 2 have none.
    audit = requireNonNullElse(audit, Audit.NONE);
  }

  public Watermark listing(String file) {
    return new Watermark(query, columns, mark, low, file, hold, audit);
  }

  /** What to tell the user of some missed rows. */
  public static String missedWarning(long rows) {
    return ("rows have appeared behind the look-back, where no pull reads: %,d. To store them, lengthen"
            + " incremental.lookBack, reset the watermark, and pull without appendToExisting")
        .formatted(rows);
  }

  /** A name that no other pull will use. */
  public static String newFile(String datasource) {
    return SafeNames.of(datasource) + "/pulls/" + UUID.randomUUID();
  }

  static boolean isFile(String path) {
    return FILE.matcher(path).matches();
  }
}
