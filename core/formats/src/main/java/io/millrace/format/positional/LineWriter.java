package io.millrace.format.positional;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.base.Utf8;
import io.millrace.event.Field;
import io.millrace.event.Row;
import io.millrace.event.TemporalText;
import io.millrace.event.TemporalValue;
import io.millrace.event.ValueText;
import io.millrace.format.Lines;
import io.millrace.format.SwarBytes;
import io.millrace.pipeline.Sink;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;

/** Writes rows as lines of delimited UTF-8, with no string made for the usual values. */
public final class LineWriter {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int LONGEST_NUMBER = 20;

  private final Sink.TextStyle style;
  private final byte[] separator;
  private final byte[] nullText;
  private final boolean digitsNeedNoQuotes;
  private final TemporalText times = new TemporalText();
  private byte[] buffer = new byte[256];
  private int lineStart;
  private int end;

  LineWriter(Sink.TextStyle style) {
    this.style = style;
    separator = style.separator().getBytes(UTF_8);
    digitsNeedNoQuotes = !style.separator().matches("[-+.: \\d]");
    nullText = style.nullText().getBytes(UTF_8);
  }

  public static Row.Line header(Sink.TextStyle style, List<String> names) {
    Field[] fields = names.stream().map(Field::new).toArray(Field[]::new);
    Arrays.stream(fields).forEach(field -> field.set(field.name()));
    return new LineWriter(style).write(fields, fields.length);
  }

  /** Later lines leave its bytes as they are. */
  public Row.Line write(Field[] values, int count) {
    lineStart = end;
    for (int i = 0; i < count; i++) {
      if (i > 0) {
        append(separator, 0, separator.length);
      }
      append(values[i]);
    }
    reserve(1);
    buffer[end++] = '\n';
    return new Row.Line(buffer, lineStart, end);
  }

  private void append(Field value) {
    if (value.kind() == Field.Kind.NULL) {
      appendText(nullText, 0, nullText.length);
    } else if (value.kind() == Field.Kind.TEXT || value.isPlainDecimal()) {
      appendText(value.bytes(), value.start(), value.length());
    } else if (digitsNeedNoQuotes && value.kind() == Field.Kind.LONG) {
      reserve(LONGEST_NUMBER);
      end = NumberOutput.outputLong(value.longValue(), buffer, end);
    } else if (digitsNeedNoQuotes
        && value.value() instanceof TemporalValue time
        && style.timeFormat() == null) {
      reserve(TemporalText.MAX_BYTES);
      end = times.write(time, buffer, end);
    } else {
      byte[] text = text(requireNonNull(value.value()));
      appendText(text, 0, text.length);
    }
  }

  private byte[] text(Object value) {
    if (style.isCsv() && value instanceof byte[] bytes && Utf8.isWellFormed(bytes)) {
      return bytes;
    }
    return (value instanceof TemporalValue time && style.timeFormat() != null
            ? style.timeFormat().format(time.toInstant().atZone(ZoneOffset.UTC))
            : ValueText.of(value))
        .getBytes(UTF_8);
  }

  private void append(byte[] bytes, int from, int length) {
    reserve(length);
    if (length == 1) {
      buffer[end] = bytes[from];
    } else {
      System.arraycopy(bytes, from, buffer, end, length);
    }
    end += length;
  }

  private void appendText(byte[] bytes, int from, int length) {
    if (style.isCsv() && needsQuotes(bytes, from, from + length)) {
      String value = new String(bytes, from, length, ISO_8859_1);
      byte[] quoted = ('"' + value.replace("\"", "\"\"") + '"').getBytes(ISO_8859_1);
      append(quoted, 0, quoted.length);
    } else {
      append(bytes, from, length);
    }
  }

  /** Quotes do no harm, so the last byte of a separator is taken for all of it. */
  private boolean needsQuotes(byte[] bytes, int from, int to) {
    byte mark = separator[separator.length - 1];
    long found = 0;
    for (int at = from; at < to; at += Long.BYTES) {
      long word = SwarBytes.at(bytes, at, to);
      found |= SwarBytes.equal(word, mark) | SwarBytes.equal(word, '"') | Lines.breaks(word);
    }
    return found != 0;
  }

  /** Only the current line moves to a new buffer. */
  private void reserve(int length) {
    if (buffer.length - end < length) {
      int size =
          Math.max(Math.min(2 * buffer.length, BUFFER_BYTES), 2 * (end - lineStart + length));
      buffer = Arrays.copyOfRange(buffer, lineStart, lineStart + size);
      end -= lineStart;
      lineStart = 0;
    }
  }
}
