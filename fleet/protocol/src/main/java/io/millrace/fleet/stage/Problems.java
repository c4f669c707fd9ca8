package io.millrace.fleet.stage;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import java.io.EOFException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;

/** What is holding this process up. Each problem is announced when it starts and when it ends. */
public final class Problems {
  private final Map<String, String> bySubject = new ConcurrentSkipListMap<>();
  private final Consumer<String> announcer;

  public Problems(Consumer<String> announcer) {
    this.announcer = announcer;
  }

  public void report(String subject, String problem) {
    if (!problem.equals(bySubject.put(subject, problem))) {
      announcer.accept(subject + ": " + problem);
    }
  }

  /** Reports a failure that will be tried again. */
  public void retrying(String subject, Throwable failure) {
    report(subject, describe(failure) + "; waiting to try again");
  }

  public void clear(String subject) {
    if (bySubject.remove(subject) != null) {
      announcer.accept(subject + ": resolved");
    }
  }

  public Map<String, String> current() {
    return Collections.unmodifiableMap(bySubject);
  }

  /** The root cause, in one line. */
  public static String describe(Throwable failure) {
    Throwable cause = Throwables.getRootCause(failure);
    if (cause instanceof NoSuchFileException) {
      return cause.getMessage() + " does not exist";
    }
    if (cause instanceof AccessDeniedException) {
      return cause.getMessage() + ": permission denied";
    }
    if (cause instanceof FileAlreadyExistsException) {
      return cause.getMessage() + " is in the way";
    }
    if (cause instanceof StackOverflowError) {
      return "something is nested too deeply, and the stack overflowed";
    }
    if (cause instanceof EOFException) {
      return "the file is cut short";
    }
    String line =
        requireNonNullElse(cause.getMessage(), cause.toString()).lines().findFirst().orElse("");
    // S3's request ids differ each time, which would make one problem look like many.
    return StringUtils.substringBefore(line, " (Service: ");
  }
}
