package io.millrace.kudu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Type;
import org.junit.jupiter.api.Test;

class KuduValuesTest {
  @Test
  void textIsReadByTheRuleForNumbers() {
    assertThat(convert(Type.DOUBLE, "$1,249.50")).isEqualTo(1249.5);
    assertThat(convert(Type.INT32, "(1,200)")).isEqualTo(-1200);
    assertThat(convert(Type.FLOAT, Double.NaN)).isEqualTo(Float.NaN);
    assertThatIllegalArgumentException().isThrownBy(() -> convert(Type.DOUBLE, "30d"));
    assertThatIllegalArgumentException().isThrownBy(() -> convert(Type.FLOAT, 1e39));
  }

  private static Object convert(Type type, Object value) {
    return KuduValues.forColumn(new ColumnSchema.ColumnSchemaBuilder("n", type).build(), value);
  }
}
