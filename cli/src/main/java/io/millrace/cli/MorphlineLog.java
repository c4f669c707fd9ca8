package io.millrace.cli;

import com.google.common.base.Ascii;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.NOP_FallbackServiceProvider;

/** Shows what a morphline's log commands, code and plugins say. Libraries stay silent. */
public final class MorphlineLog extends NOP_FallbackServiceProvider {
  private static final Pattern LIBRARY =
      Pattern.compile("(org\\.apache|org\\.kitesdk(?!\\.morphline\\.stdlib\\.Log))\\..*");
  private static boolean verbose;

  static void install(boolean everyLevel) {
    verbose = everyLevel;
    System.setProperty("slf4j.provider", MorphlineLog.class.getName());
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return name -> LIBRARY.matcher(name).matches() ? NOPLogger.NOP_LOGGER : new Printer();
  }

  private static final class Printer extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;

    /** What Kite's base class says in the name of every command. */
    private static final Pattern CHATTER =
        Pattern.compile("before(Process|Notify).*|Command failed!");

    @Override
    public boolean isTraceEnabled() {
      return verbose;
    }

    @Override
    public boolean isDebugEnabled() {
      return verbose;
    }

    @Override
    public boolean isInfoEnabled() {
      return true;
    }

    @Override
    public boolean isWarnEnabled() {
      return true;
    }

    @Override
    public boolean isErrorEnabled() {
      return true;
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        @Nullable String format,
        Object @Nullable [] arguments,
        @Nullable Throwable thrown) {
      if (!CHATTER.matcher(String.valueOf(format)).matches()) {
        Messages.say(
            Ascii.toLowerCase(level.name())
                + ": "
                + MessageFormatter.basicArrayFormat(format, arguments)
                + (thrown == null ? "" : ": " + thrown));
      }
    }
  }
}
