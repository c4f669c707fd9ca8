package io.millrace.morphline.command.time;

import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;

/** Rewrites timestamps from any of several formats to one. */
public final class ConvertTimestamp extends BaseCommand {
  private static final String SOLR_FORMAT = "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'";

  /** Kite's list, with 24 hours where it has 12. */
  private static final List<String> DEFAULT_FORMATS =
      List.of(
          SOLR_FORMAT,
          "yyyy-MM-dd'T'HH:mm:ss'Z'",
          "yyyy-MM-dd'T'HH:mm:ss",
          "yyyy-MM-dd",
          "yyyy-MM-dd HH:mm:ss",
          "EEE MMM d HH:mm:ss z yyyy",
          "EEE MMM d HH:mm:ss yyyy",
          "EEEE, dd-MMM-yy HH:mm:ss zzz",
          "EEE, dd MMM yyyy HH:mm:ss zzz");

  private final String field;
  private final List<TimeFormat> inputs = new ArrayList<>();
  private final TimeFormat output;

  public ConvertTimestamp(Site site) {
    super(site);
    field = getConfigs().getString(getConfig(), "field", Fields.TIMESTAMP);
    TimeZone zone = zone("inputTimezone");
    Locale locale = locale("inputLocale");
    for (String pattern :
        getConfigs().getStringList(getConfig(), "inputFormats", DEFAULT_FORMATS)) {
      inputs.add(TimeFormat.of(pattern, zone, locale));
    }
    output =
        TimeFormat.of(
            getConfigs().getString(getConfig(), "outputFormat", SOLR_FORMAT),
            zone("outputTimezone"),
            locale("outputLocale"));
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record record) {
    List<Object> values = record.getFields().get(field);
    for (int i = 0; i < values.size(); i++) {
      long millis = parse(values.get(i).toString());
      if (millis == TimeFormat.NO_MATCH) {
        return false;
      }
      values.set(i, output.format(millis));
    }
    return super.doProcess(record);
  }

  private long parse(String text) {
    for (TimeFormat input : inputs) {
      long millis = input.parse(text);
      if (millis != TimeFormat.NO_MATCH) {
        return millis;
      }
    }
    return TimeFormat.NO_MATCH;
  }

  private TimeZone zone(String parameter) {
    String id = getConfigs().getString(getConfig(), parameter, "UTC");
    if (!Arrays.asList(TimeZone.getAvailableIDs()).contains(id)) {
      throw new IllegalArgumentException("unknown timezone: " + id);
    }
    return TimeZone.getTimeZone(id);
  }

  /** The root locale, Kite's default, lost its full month and day names after Java 8. */
  private Locale locale(String parameter) {
    String name = getConfigs().getString(getConfig(), parameter, "");
    return name.isEmpty()
        ? Locale.US
        : Stream.of(Locale.getAvailableLocales())
            .filter(each -> each.toString().equals(name))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("unknown locale: " + name));
  }
}
