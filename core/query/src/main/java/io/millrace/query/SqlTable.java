package io.millrace.query;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.catalog.SqlText;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredType;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.druid.reader.StoredColumns.Wanted;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A datasource as of one commit, with every column that a visible segment or a live row has. The
 * time comes first.
 */
record SqlTable(
    String name, List<Wanted> columns, List<Served> files, LiveSource.@Nullable Snapshot live) {
  static SqlTable of(
      String name, List<Served> files, LiveSource.@Nullable Snapshot live, DeepStorage storage)
      throws IOException {
    Map<String, StoredType> types = new LinkedHashMap<>(Map.of(Schema.TIME_NAME, StoredType.LONG));
    if (live != null) {
      types.putAll(live.types());
    }
    Set<List<?>> seen = new HashSet<>();
    for (Served served : Lists.reverse(files)) {
      SegmentFile file = served.file();
      // Of the files that must be opened to tell, the newest stands for all that have its columns.
      if (seen.add(Arrays.asList(file.dimensions(), file.metrics(), file.layout()))) {
        typesOf(file, storage).forEach((column, type) -> types.merge(column, type, StoredType::or));
      }
    }
    return new SqlTable(
        name,
        types.entrySet().stream().map(each -> new Wanted(each.getKey(), each.getValue())).toList(),
        files,
        live);
  }

  /** For the planner. */
  long estimatedRows() {
    return files.stream().mapToLong(each -> Math.max(1, each.file().rows())).sum()
        + (live == null ? 0 : live.rows());
  }

  /** The statement that gives the columns of a {@link SegmentScan} their names and last types. */
  String view() {
    return IntStream.range(0, columns.size())
        .mapToObj(index -> expression(index) + " AS " + SqlText.name(columns.get(index).name()))
        .collect(
            Collectors.joining(
                ", ",
                "CREATE VIEW " + SqlText.name(name) + " AS SELECT ",
                " FROM " + SegmentScan.NAME + "(" + SqlText.literal(name) + ")"));
  }

  private String expression(int index) {
    String column = SegmentScan.columnName(index);
    return switch (columns.get(index).type()) {
      case TEXTS -> "from_json(" + column + ", '[\"VARCHAR\"]')";
      case JSON -> column + "::JSON";
      // As a plain number it could be summed, which gives no distinct count.
      case SKETCH -> "{'estimate': " + column + "}";
      default -> column;
    };
  }

  private static Map<String, StoredType> typesOf(SegmentFile file, DeepStorage storage)
      throws IOException {
    if (file.layout() != null) {
      return file.notedTypes();
    }
    try (SegmentReader segment = file.open(storage)) {
      return new LinkedHashMap<>(Maps.toMap(segment.columns(), segment::type));
    }
  }
}
