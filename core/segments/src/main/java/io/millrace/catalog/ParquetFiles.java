package io.millrace.catalog;

import io.millrace.columns.Interval;
import io.millrace.storage.DeepStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The Parquet files that hold a datasource's visible rows as of one commit.
 *
 * @param sql a DuckDB query of exactly those rows
 */
public record ParquetFiles(String datasource, long commit, List<Listed> files, String sql) {
  /**
   * One file.
   *
   * @param only set if later changes have hidden its rows outside these intervals
   */
  public record Listed(String location, @Nullable List<Interval> only) {}

  /** Throws {@link IllegalArgumentException} if some of the rows are in no Parquet file. */
  public static ParquetFiles of(Catalog catalog, DeepStorage storage) {
    List<Served> visible = catalog.served();
    List<Served> lacking = visible.stream().filter(each -> !each.file().hasParquet()).toList();
    if (!lacking.isEmpty()) {
      throw new IllegalArgumentException(
          "%,d of the %,d segments of %s have no Parquet file; post a compact task for %s with \"tuningConfig\": {\"parquet\": true}"
              .formatted(lacking.size(), visible.size(), catalog.datasource(), extent(lacking)));
    }
    List<Listed> files =
        visible.stream()
            .map(
                each ->
                    new Listed(
                        storage.location(SegmentFile.parquetPath(each.path())),
                        each.isWhole() ? null : each.intervals()))
            .toList();
    return new ParquetFiles(catalog.datasource(), catalog.number(), files, sql(files));
  }

  private static Interval extent(List<Served> files) {
    return new Interval(
        files.get(0).file().interval().start(),
        files.get(files.size() - 1).file().interval().end());
  }

  private static String sql(List<Listed> files) {
    List<String> parts = new ArrayList<>();
    List<Listed> whole = files.stream().filter(file -> file.only == null).toList();
    if (!whole.isEmpty()) {
      parts.add(select(whole));
    }
    for (Listed file : files) {
      if (file.only != null) {
        parts.add(
            file.only.stream()
                .map(
                    time -> "epoch_ms(__time) BETWEEN " + time.start() + " AND " + (time.end() - 1))
                .collect(Collectors.joining(" OR ", select(List.of(file)) + " WHERE ", "")));
      }
    }
    return parts.isEmpty()
        ? "SELECT NULL::TIMESTAMPTZ AS __time WHERE false"
        : String.join(" UNION ALL BY NAME ", parts);
  }

  private static String select(List<Listed> files) {
    return files.stream()
        .map(file -> "'" + file.location.replace("'", "''") + "'")
        .collect(
            Collectors.joining(", ", "SELECT * FROM read_parquet([", "], union_by_name = true)"));
  }
}
