package io.millrace.kudu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.chunk.BadInputException;
import io.millrace.event.TemporalValue;
import java.time.Instant;
import java.util.List;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WhereTest {
  private static final Where WHERE =
      new Where(
          new Schema(
              List.of(
                  new ColumnSchema.ColumnSchemaBuilder("age", Type.INT8).build(),
                  new ColumnSchema.ColumnSchemaBuilder("seen", Type.UNIXTIME_MICROS).build())));

  @Test
  void aTimeThatKuduCannotHoldIsComparedHere() {
    Condition far = WHERE.read("seen < '+300000-01-01'");

    assertThat(far.pushed()).isEmpty();
    assertThat(far.test(name -> TemporalValue.of(Instant.EPOCH))).isTrue();
    assertThat(WHERE.read("seen < '2025-01-01'").pushed()).isPresent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "age = 'unclosed", "(age = \ufffd)"})
  void whatCannotBeReadIsRefusedWithItsText(String text) {
    assertThatThrownBy(() -> WHERE.read(text))
        .isInstanceOf(BadInputException.class)
        .hasMessage("where: cannot read \"" + text + "\"");
  }
}
