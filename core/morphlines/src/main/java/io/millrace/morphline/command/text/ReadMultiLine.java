package io.millrace.morphline.command.text;

import static java.util.Objects.requireNonNullElse;

import io.millrace.morphline.host.Choices;
import io.millrace.morphline.host.Site;
import io.millrace.regex.WatchedText;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/** One record for each group of lines. */
public final class ReadMultiLine extends TextReader {
  private enum What {
    previous,
    next
  }

  private final Matcher regex;
  private final boolean matchJoins;
  private final WatchedText watched = RegexLimit.watch();

  public ReadMultiLine(Site site) {
    super(site);
    regex = Pattern.compile(getConfigs().getString(getConfig(), "regex")).matcher("");
    boolean negate = getConfigs().getBoolean(getConfig(), "negate", false);
    matchJoins =
        (Choices.of(getConfigs(), getConfig(), "what", What.previous) == What.previous) != negate;
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record input, InputStream stream) throws IOException {
    Lines lines = lines(input, stream);
    StringBuilder group = new StringBuilder(requireNonNullElse(lines.next(), ""));
    for (String line = lines.next(); line != null; line = lines.next()) {
      if (regex.reset(watched.of(line)).matches() == matchJoins) {
        group.append('\n');
      } else if (!flush(input, group)) {
        return false;
      }
      group.append(line);
    }
    return flush(input, group);
  }

  private boolean flush(Record input, StringBuilder group) {
    String text = group.toString();
    group.setLength(0);
    return text.isEmpty() || emitText(input, Fields.MESSAGE, text);
  }
}
