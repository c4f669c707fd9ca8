package io.millrace.morphline.command.text;

import io.millrace.morphline.host.Site;
import java.io.IOException;
import java.io.InputStream;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/** One record for each line that is neither empty nor a comment. */
public final class ReadLine extends TextReader {
  private final boolean ignoreFirstLine;
  private final String commentPrefix;

  public ReadLine(Site site) {
    super(site);
    ignoreFirstLine = getConfigs().getBoolean(getConfig(), "ignoreFirstLine", false);
    commentPrefix = character("commentPrefix");
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record input, InputStream stream) throws IOException {
    Lines lines = lines(input, stream);
    if (ignoreFirstLine) {
      lines.next();
    }
    for (String line = lines.next(); line != null; line = lines.next()) {
      boolean skipped =
          line.isEmpty() || (!commentPrefix.isEmpty() && line.startsWith(commentPrefix));
      if (!skipped && !emitText(input, Fields.MESSAGE, line)) {
        return false;
      }
    }
    return true;
  }
}
