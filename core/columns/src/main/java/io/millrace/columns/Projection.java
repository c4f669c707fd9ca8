package io.millrace.columns;

import java.util.Set;
import java.util.stream.IntStream;

/**
 * Some columns of other rows, for a scan. Its schema neither rolls up, which would merge rows that
 * differ in the columns left out, nor asks for indexes.
 */
public final class Projection implements Rows {
  private final Rows source;
  private final Schema schema;
  private final int[] indexes;

  /** Names that the rows lack are passed over. */
  public Projection(Rows source, Set<String> names) {
    this.source = source;
    Schema all = source.schema();
    indexes =
        IntStream.range(0, all.columnCount())
            .filter(index -> index < Schema.FIRST_DIMENSION || names.contains(all.name(index)))
            .toArray();
    schema =
        new Schema(
            all.dimensions().stream()
                .filter(each -> names.contains(each.name()))
                .map(Projection::plain)
                .toList(),
            all.metrics().stream().filter(each -> names.contains(each.name())).toList(),
            false,
            all.timing());
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public int count() {
    return source.count();
  }

  @Override
  public Column column(int index) {
    return source.column(indexes[index]);
  }

  private static Dimension plain(Dimension dimension) {
    ValueType type = dimension.type() == ValueType.SPATIAL ? ValueType.STRING : dimension.type();
    return new Dimension(dimension.name(), type, false, dimension.castTo());
  }
}
