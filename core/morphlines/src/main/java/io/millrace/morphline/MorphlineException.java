package io.millrace.morphline;

import com.google.common.base.Throwables;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** A config is refused. The message starts with the file and line, where there are any. */
public final class MorphlineException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MorphlineException(String message) {
    super(message);
  }

  public MorphlineException(String message, Throwable cause) {
    super(message, cause);
  }

  /** The messages of a failure and its causes, in one line. */
  public static String describe(Throwable failure) {
    List<String> parts = new ArrayList<>();
    for (Throwable each : Throwables.getCausalChain(failure)) {
      String message = each.getMessage();
      boolean needsType =
          message == null || each instanceof LinkageError || each instanceof FileSystemException;
      String text = StringUtils.substringBefore(needsType ? each.toString() : message, " near: {");
      if (parts.stream().noneMatch(part -> part.contains(text))) {
        parts.add(text);
      }
    }
    return StringUtils.normalizeSpace(String.join(": ", parts));
  }
}
