package io.millrace.partition;

import com.google.common.collect.Lists;
import io.millrace.columns.Block;
import io.millrace.columns.Dimension;
import io.millrace.columns.Schema;
import io.millrace.columns.TextColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of the partition dimensions in each row of a block, as Druid sees them: lists of text.
 */
final class PartitionKeys {
  private final List<IntFunction<List<String>>> columns = new ArrayList<>();
  private boolean plainStrings = true;

  PartitionKeys(Block block, List<String> dimensions) {
    List<String> stored = Lists.transform(block.schema().dimensions(), Dimension::name);
    for (String name : dimensions) {
      int index = Schema.FIRST_DIMENSION + stored.indexOf(name);
      if (index < Schema.FIRST_DIMENSION) {
        columns.add(row -> List.of());
      } else if (block.column(index) instanceof TextColumn text) {
        List<List<String>> byId =
            IntStream.range(0, text.texts().size())
                .mapToObj(text.texts()::value)
                .map(this::texts)
                .toList();
        columns.add(row -> byId.get(text.ids()[row]));
      } else {
        plainStrings = false;
        columns.add(row -> texts(block.value(index, row)));
      }
    }
  }

  List<List<String>> of(int row) {
    List<List<String>> key = new ArrayList<>(columns.size());
    for (IntFunction<List<String>> column : columns) {
      key.add(column.apply(row));
    }
    return key;
  }

  /** Druid skips segments by comparing text, which is wrong for numbers and lists. */
  boolean arePrunable() {
    return plainStrings;
  }

  private List<String> texts(@Nullable Object value) {
    plainStrings &= value == null || value instanceof String;
    return (value instanceof List<?> list ? list.stream() : Stream.ofNullable(value))
        .map(String::valueOf)
        .toList();
  }
}
