package io.millrace.morphline.command.text;

import io.millrace.morphline.host.Site;
import java.io.IOException;
import java.io.InputStream;
import org.kitesdk.morphline.api.Record;

/** A reader whose records each start a line. It may pass over a header, and comments. */
abstract class RowReader extends TextReader {
  private final boolean ignoreFirstLine;
  private final String commentPrefix;

  RowReader(Site site) {
    super(site);
    ignoreFirstLine = getConfigs().getBoolean(getConfig(), "ignoreFirstLine", false);
    commentPrefix = character("commentPrefix");
  }

  /** Reads what starts with this line, and returns whether to go on. */
  abstract boolean readRow(Record input, String line, Lines following) throws IOException;

  @Override
  protected final boolean doProcess(Record input, InputStream stream) throws IOException {
    Lines lines = lines(input, stream);
    if (ignoreFirstLine) {
      lines.next();
    }
    for (String line = lines.next(); line != null; line = lines.next()) {
      if (!readRow(input, line, lines)) {
        return false;
      }
    }
    return true;
  }

  final boolean isComment(String line) {
    return !commentPrefix.isEmpty() && line.startsWith(commentPrefix);
  }

  /** An optional parameter of one character, or else empty. */
  final String character(String parameter) {
    String value = getConfigs().getString(getConfig(), parameter, "");
    if (value.length() > 1) {
      throw new IllegalArgumentException(
          parameter + " must be at most one character long: " + value);
    }
    return value;
  }
}
