package io.millrace.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodedBlockTest {
  @Provide
  Arbitrary<List<List<Object>>> tables() {
    return Tables.tables();
  }

  @Property(seed = "1")
  void decodesWhatItEncoded(@ForAll("tables") List<List<Object>> rows) {
    EncodedBlock decoded = roundTrip(Tables.block(Tables.SCHEMA, rows));

    assertThat(decoded.schema()).isEqualTo(Tables.SCHEMA);
    assertThat(Tables.values(decoded)).isEqualTo(rows);
  }

  @Property(seed = "2")
  void encodesAnySlice(@ForAll("tables") List<List<Object>> rows) {
    int from = rows.size() / 3;

    Rows slice = Tables.block(Tables.SCHEMA, rows).slice(from, rows.size());

    assertThat(Tables.values(roundTrip(slice))).isEqualTo(rows.subList(from, rows.size()));
  }

  @Property(seed = "3", tries = 200)
  void keepsOnlyTheValuesOfASparseColumn(
      @ForAll long seed, @ForAll @IntRange(min = 100, max = 70_000) int rows) {
    Random random = new Random(seed);
    TextColumn.Builder builder = new TextColumn.Builder(1);
    for (int values = random.nextInt(rows / 50); values >= 0; values--) {
      byte[] text = {(byte) random.nextInt(128)};
      builder.set(random.nextBoolean() ? rows - 1 : random.nextInt(rows), text, 0, 1);
    }
    TextColumn column = builder.build(rows);

    byte[] encoded = ColumnCodec.encode(column);

    assertThat(encoded.length).isLessThan(rows / 2);
    TextColumn decoded =
        (TextColumn) ColumnCodec.decode(ByteBuffer.wrap(encoded), ValueType.STRING, rows);
    assertThat(Arrays.equals(decoded.ids(), column.ids())).isTrue();
  }

  @Test
  void readsASparseColumnAsFormatTwoStoredIt() {
    byte[] stored =
        HexFormat.of().parseHex("02000000" + "41" + "0001" + "78" + "02000000" + "0309" + "0101");

    TextColumn column =
        (TextColumn) ColumnCodec.decode(ByteBuffer.wrap(stored), ValueType.STRING, 12);

    assertThat(column.ids()).containsExactly(0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0);
    assertThat(column.texts().value(1)).isEqualTo("x");
  }

  @ParameterizedTest
  @ValueSource(
      longs = {0, 255, 256, 65_535, 65_536, 4_294_967_295L, 4_294_967_296L, Long.MAX_VALUE})
  void keepsNumbersAtTheEdgeOfEachWidth(long span) {
    long[] values = {-7, span - 7};

    byte[] encoded = ColumnCodec.encode(new NumberColumn(values, new BitSet()));

    NumberColumn decoded =
        (NumberColumn) ColumnCodec.decode(ByteBuffer.wrap(encoded), ValueType.LONG, 2);
    assertThat(decoded.values()).isEqualTo(values);
  }

  @Test
  void refusesAnotherFormatVersion() {
    byte[] encoded =
        EncodedBlock.encode(Tables.block(Tables.SCHEMA, Tables.table(new Random(1), 3, 2)));
    encoded[0] = 3;

    assertThatThrownBy(() -> EncodedBlock.wrap(ByteBuffer.wrap(encoded)))
        .hasMessageContaining("block format 3");
  }

  @Test
  void refusesARowCountThatWouldTakeTheHeap() {
    ByteBuffer encoded =
        ByteBuffer.wrap(
            EncodedBlock.encode(Tables.block(Tables.SCHEMA, Tables.table(new Random(1), 3, 2))));
    encoded.putInt(1, Integer.MAX_VALUE);

    assertThatThrownBy(() -> EncodedBlock.wrap(encoded)).hasMessageContaining("too large");
  }

  private static EncodedBlock roundTrip(Rows rows) {
    return EncodedBlock.wrap(ByteBuffer.wrap(EncodedBlock.encode(rows)));
  }
}
