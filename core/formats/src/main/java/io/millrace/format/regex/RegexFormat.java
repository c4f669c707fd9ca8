package io.millrace.format.regex;

import com.google.common.base.Splitter;
import io.millrace.druid.expression.TimedRegex;
import io.millrace.event.BadEventException;
import io.millrace.event.Event;
import io.millrace.event.Slot;
import io.millrace.format.LineFormat;
import io.millrace.format.Separators;
import io.millrace.pipeline.Format;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Lines that match a pattern, whose groups are the columns. */
public record RegexFormat(Pattern pattern, List<String> columns, String listSeparator)
    implements LineFormat {
  /** Reads the format {@code regex}. */
  public static final class Type implements FormatType {
    @Override
    public String type() {
      return "regex";
    }

    @Override
    public Format read(SpecNode spec) {
      Pattern pattern = spec.require("pattern").parse(Pattern::compile);
      List<String> columns = spec.get("columns").texts();
      if (columns.isEmpty()) {
        columns =
            IntStream.rangeClosed(1, pattern.matcher("").groupCount())
                .mapToObj(group -> "column_" + group)
                .toList();
      }
      return new RegexFormat(pattern, columns, Separators.ofLists(spec));
    }
  }

  @Override
  public void read(String line, Event event) {
    Matcher matcher = match(line);
    for (int group = 1; group <= Math.min(matcher.groupCount(), columns.size()); group++) {
      Slot slot = event.find(columns.get(group - 1));
      String text = slot == null ? null : matcher.group(group);
      if (slot != null && text != null) {
        slot.set(
            text.contains(listSeparator) ? Splitter.on(listSeparator).splitToList(text) : text);
      }
    }
  }

  private Matcher match(String line) {
    Matcher matcher = TimedRegex.matcher(pattern, line);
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
}
