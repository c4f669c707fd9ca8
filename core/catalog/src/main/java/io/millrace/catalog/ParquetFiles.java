package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.columns.Interval;
import io.millrace.columns.StoredType;
import io.millrace.storage.DeepStorage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The Parquet files that hold a datasource's visible rows as of one commit.
 *
 * @param sql a DuckDB query of exactly those rows
 * @param publishedUntil set if it has a stream: about when that read the last of those rows
 */
public record ParquetFiles(
    String datasource,
    long commit,
    List<Listed> files,
    String sql,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String publishedUntil) {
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
    return new ParquetFiles(
        catalog.datasource(),
        catalog.number(),
        files,
        sql(files, conversions(visible)),
        Recency.of(catalog).map(Recency::until).orElse(null));
  }

  private static Interval extent(List<Served> files) {
    return new Interval(
        files.get(0).file().interval().start(),
        files.get(files.size() - 1).file().interval().end());
  }

  /** For each file, what makes lists or JSON of the columns that are those in others. */
  private static List<String> conversions(List<Served> files) {
    Map<String, StoredType> widest = new HashMap<>();
    files.forEach(
        each ->
            each.file()
                .notedTypes()
                .forEach((name, type) -> widest.merge(name, type, StoredType::or)));
    return files.stream()
        .map(
            each ->
                each.file().notedTypes().entrySet().stream()
                    .filter(
                        own ->
                            own.getValue() != StoredType.NONE
                                && own.getValue() != widest.get(own.getKey()))
                    .map(
                        own ->
                            conversion(
                                SqlText.name(own.getKey()),
                                requireNonNull(widest.get(own.getKey()))))
                    .collect(Collectors.joining(", ")))
        .toList();
  }

  private static String conversion(String column, StoredType type) {
    return switch (type) {
      case TEXTS -> "CASE WHEN %1$s IS NOT NULL THEN [%1$s::VARCHAR] END AS %1$s".formatted(column);
      case JSON -> "to_json(%1$s) AS %1$s".formatted(column);
      default -> "%1$s::%2$s AS %1$s".formatted(column, type.isNumber() ? "DOUBLE" : "VARCHAR");
    };
  }

  /** Files that are read in the same way share a SELECT. */
  private static String sql(List<Listed> files, List<String> conversions) {
    record Way(String conversions, @Nullable List<Interval> only) {}
    ListMultimap<Way, String> locations = LinkedListMultimap.create();
    for (int i = 0; i < files.size(); i++) {
      locations.put(
          new Way(conversions.get(i), files.get(i).only), SqlText.literal(files.get(i).location));
    }
    return files.isEmpty()
        ? "SELECT NULL::TIMESTAMPTZ AS __time WHERE false"
        : locations.keySet().stream()
            .map(
                way ->
                    "SELECT *%s FROM read_parquet(%s, union_by_name = true)%s"
                        .formatted(
                            way.conversions.isEmpty() ? "" : " REPLACE (" + way.conversions + ")",
                            locations.get(way),
                            where(way.only)))
            .collect(Collectors.joining(" UNION ALL BY NAME "));
  }

  private static String where(@Nullable List<Interval> only) {
    return only == null
        ? ""
        : only.stream()
            .map(time -> "epoch_ms(__time) BETWEEN " + time.start() + " AND " + (time.end() - 1))
            .collect(Collectors.joining(" OR ", " WHERE ", ""));
  }
}
