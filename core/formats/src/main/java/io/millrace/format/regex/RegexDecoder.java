package io.millrace.format.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import io.millrace.druid.expression.TimedRegex;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.event.Slot;
import io.millrace.format.Lines;
import io.millrace.pipeline.Format;
import java.util.regex.Matcher;

/** Reads lines by a pattern. A blank line is no event. */
public record RegexDecoder(Format.Regex format, byte[] input, Event event, Listener listener)
    implements Decoder {
  @Override
  public void decode(int from, int to) {
    for (int at = Lines.skipByteOrderMark(input, from, to); at < to; ) {
      int end = Lines.end(input, at, to);
      if (Lines.skipBlank(input, at, end) < end) {
        decodeLine(at, end);
      }
      at = Lines.after(input, end, to);
    }
  }

  private void decodeLine(int from, int to) {
    try {
      if (!Utf8.isWellFormed(input, from, to - from)) {
        throw BadEventException.malformed("the line is not UTF-8 text; save the file as UTF-8");
      }
      fill(match(new String(input, from, to - from, UTF_8)));
    } catch (BadEventException e) {
      listener.onReject(from, to, e);
      return;
    }
    listener.offer(from, to);
  }

  private Matcher match(String line) {
    Matcher matcher = TimedRegex.matcher(format.pattern(), line);
    try {
      if (matcher.matches()) {
        return matcher;
      }
    } catch (TimedRegex.TimeoutException e) {
      throw BadEventException.of(e);
    } catch (StackOverflowError e) {
      throw new BadEventException(
          BadEventException.Kind.LIMIT, "the line is too long for a pattern that repeats a group");
    }
    throw BadEventException.malformed("the line does not match the pattern");
  }

  private void fill(Matcher matcher) {
    event.clear();
    for (int group = 1; group <= Math.min(matcher.groupCount(), format.columns().size()); group++) {
      Slot slot = event.find(format.columns().get(group - 1));
      String text = slot == null ? null : matcher.group(group);
      if (slot != null && text != null) {
        slot.set(
            text.contains(format.listSeparator())
                ? Splitter.on(format.listSeparator()).splitToList(text)
                : text);
      }
    }
  }
}
