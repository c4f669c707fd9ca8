package io.millrace.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.regex.Pattern;

/** Jackson's messages, without their advice to programmers. */
public final class JsonErrors {
  private static final Pattern ADVICE =
      Pattern.compile(
          "(?s)(: was expecting \\(JSON| \\(start marker| \\(for \\w+ starting|, from `| at \\[Source|: enable `"
              + "| \\(not recognized as one).*");

  private JsonErrors() {}

  public static String describe(IOException error) {
    String message =
        error instanceof JsonProcessingException invalid
            ? invalid.getOriginalMessage()
            : error.getMessage();
    return Ascii.truncate(ADVICE.matcher(String.valueOf(message)).replaceFirst(""), 160, "...");
  }
}
