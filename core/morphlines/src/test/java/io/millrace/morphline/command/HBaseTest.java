package io.millrace.morphline.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.ngdata.hbaseindexer.parse.ByteArrayValueMapper;
import io.millrace.morphline.Run;
import io.millrace.morphline.hbase.CellTypes;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.morphline.hbase.HBaseRow;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HBaseTest {
  private static final HBaseRow ROW =
      new HBaseRow(
          bytes("row"),
          List.of(
              cell("data", "tag_b", 1, "B"),
              cell("data", "f1", 1, "old"),
              cell("data", "f1", 2, "new"),
              cell("data", "tag_a", 1, "A"),
              cell("data", "f10", 1, "longer"),
              cell("other", "f1", 9, "elsewhere")));

  /** A user's mapper. */
  public static final class Letters implements ByteArrayValueMapper {
    @Override
    public Collection<?> map(byte[] cell) {
      return List.of(new String(cell, UTF_8).split(""));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      "data:f1", outputField : a, type : string                           | {a=[new]}
      "data:absent", outputField : a, type : string                       | {}
      "data:tag_*", outputField : a, type : string                        | {a=[A, B]}
      "data:tag_*", outputField : "t_*", type : string                    | {t_a=[A], t_b=[B]}
      "data:tag_*", outputField : a, type : string, source : qualifier    | {a=[tag_a, tag_b]}
      "data:*", outputFields : [a, "", c], type : string                  | {a=[new], c=[A]}
      "data:f1", outputField : a, type : "io.millrace.morphline.command.HBaseTest$Letters" | {a=[n, e, w]}
      """)
  void maps(String mapping, String record) {
    assertThat(Run.of(extract(mapping), ROW).records).containsExactly(record);
  }

  @Test
  void aCellOfTheWrongLengthFailsTheRow() {
    assertThat(Run.of(extract("\"data:f1\", outputField : a, type : int"), ROW).reasons())
        .singleElement()
        .asString()
        .contains("data:f1", "has 4 bytes, not 3");
  }

  @Test
  void listsTheColumnsToFetch() {
    assertThat(Run.compile(extract("\"data:tag_*\", outputField : a")).hbaseColumns())
        .containsExactly(new HBaseColumn("data", "tag_", true));
  }

  @Property(seed = "1")
  void decodesBinaryForms(@ForAll long number, @ForAll BigDecimal decimal, @ForAll String text) {
    byte[] unscaled = decimal.unscaledValue().toByteArray();
    decodes("long", ByteBuffer.allocate(8).putLong(number), number);
    decodes("int", ByteBuffer.allocate(4).putInt((int) number), (int) number);
    decodes("short", ByteBuffer.allocate(2).putShort((short) number), (short) number);
    decodes("double", ByteBuffer.allocate(8).putDouble(number / 8.0), number / 8.0);
    decodes("float", ByteBuffer.allocate(4).putFloat(number / 8f), number / 8f);
    decodes("boolean", ByteBuffer.allocate(1).put((byte) (number < 0 ? -1 : 0)), number < 0);
    decodes(
        "bigdecimal",
        ByteBuffer.allocate(4 + unscaled.length).putInt(decimal.scale()).put(unscaled),
        decimal);
    decodes("string", ByteBuffer.wrap(bytes(text)), text);
    decodes("byte[]", ByteBuffer.wrap(unscaled), unscaled);
  }

  private static void decodes(String type, ByteBuffer cell, Object expected) {
    assertThat(CellTypes.named(type).orElseThrow().map(cell.array())).isEqualTo(List.of(expected));
  }

  private static String extract(String mapping) {
    return "{ extractHBaseCells { mappings : [{ inputColumn : " + mapping + " }] } }";
  }

  private static HBaseRow.Cell cell(String family, String qualifier, long timestamp, String value) {
    return new HBaseRow.Cell(bytes(family), bytes(qualifier), timestamp, bytes(value));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
