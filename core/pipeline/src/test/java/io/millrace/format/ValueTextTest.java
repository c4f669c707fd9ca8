package io.millrace.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.pipeline.Cast;
import java.sql.Timestamp;
import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class ValueTextTest {
  @Property
  void aTimeKeepsItsGrainInARowAndItsValueAsText(
      @ForAll @LongRange(min = -2_000_000_000, max = 4_000_000_000L) long second,
      @ForAll @IntRange(max = 999_999_999) int nanos,
      @ForAll Moment.Grain grain) {
    Instant time = Instant.ofEpochSecond(second, nanos);
    RowWriter row = new RowWriter(new Records());
    row.beginRow();
    row.add(Moment.of(time).shownTo(grain));
    row.endRow();

    Moment read = (Moment) RowDecoder.cells(row.records().take(), Integer.BYTES, 1)[0];

    assertThat(read).extracting(Moment::toInstant, Moment::grain).containsExactly(time, grain);
    String text = ValueText.of(Moment.of(time));
    assertThat(Timestamp.valueOf(text).getNanos()).isEqualTo(nanos);
    assertThat(((Moment) new Cast(Cast.Type.TIMESTAMP, null).read(text)).toInstant())
        .isEqualTo(time);
  }
}
