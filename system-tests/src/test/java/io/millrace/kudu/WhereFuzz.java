package io.millrace.kudu;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.chunk.BadInputException;
import java.util.Arrays;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.ColumnTypeAttributes;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;

/** The fuzz target for {@link Where}, which only its own package can see. It needs no Kudu. */
public final class WhereFuzz {
  public static final String SEED =
      "(int8 = 1 OR int8 IN (2, -3)) AND string <> 'a' AND decimal BETWEEN 1.5 AND 2e1 AND bool = true"
          + " AND date < '2025-06-01' AND unixtime_micros >= '2025-06-01 08:00:00.5' AND binary IS NOT NULL"
          + " AND float > 0.1 AND varchar = \"b\" AND int64 NOT IN (7)";

  /** A column of each type, named after it. */
  private static final Schema TABLE =
      new Schema(Arrays.stream(Type.values()).map(WhereFuzz::column).toList());

  private WhereFuzz() {}

  public static void read(String where) {
    try {
      Condition condition = new Where(TABLE).read(where);
      assertThat(TABLE.getColumns()).containsAll(condition.columns().toList());
      // A scan goes on to ask these, where a failure would be no refusal.
      condition.conjuncts().forEach(Condition::pushed);
      condition.test(name -> null);
    } catch (BadInputException refusal) {
      assertThat(refusal).message().isNotBlank();
    }
  }

  private static ColumnSchema column(Type type) {
    ColumnSchema.ColumnSchemaBuilder column =
        new ColumnSchema.ColumnSchemaBuilder(type.getName(), type).nullable(true);
    ColumnTypeAttributes.ColumnTypeAttributesBuilder size =
        new ColumnTypeAttributes.ColumnTypeAttributesBuilder();
    return switch (type) {
      case DECIMAL -> column.typeAttributes(size.precision(6).scale(2).build()).build();
      case VARCHAR -> column.typeAttributes(size.length(3).build()).build();
      default -> column.build();
    };
  }
}
