package io.millrace.morphline.command.text;

import com.typesafe.config.Config;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import io.millrace.regex.WatchedText;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Configs;

/** Cuts each value of a field at its first separator, into the name of a field and its value. */
public final class SplitKeyValue extends BaseCommand {
  private final String inputField;
  private final String prefix;
  private final String separator;
  private final @Nullable Matcher regex;
  private final boolean addEmptyStrings;
  private final boolean trim;
  private final WatchedText text = RegexLimit.watch();

  public SplitKeyValue(Site site) {
    super(site);
    Configs parameters = getConfigs();
    Config config = getConfig();
    GrokDictionary dictionary = GrokDictionary.of(site, parameters);
    inputField = parameters.getString(config, "inputField");
    prefix = parameters.getString(config, "outputFieldPrefix", "");
    separator = parameters.getString(config, "separator", "=");
    if (separator.isEmpty()) {
      throw new IllegalArgumentException("separator must not be the empty string");
    }
    regex =
        parameters.getBoolean(config, "isRegex", false)
            ? dictionary.compile(separator).pattern().matcher("")
            : null;
    addEmptyStrings = parameters.getBoolean(config, "addEmptyStrings", false);
    trim = parameters.getBoolean(config, "trim", true);
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record record) {
    for (Object value : record.getFields().get(inputField)) {
      String pair = value.toString();
      int at = regex == null ? pair.indexOf(separator) : -1;
      if (at >= 0) {
        put(record, pair.substring(0, at), pair.substring(at + separator.length()));
      } else if (regex != null && regex.reset(text.of(pair)).find()) {
        put(record, pair.substring(0, regex.start()), pair.substring(regex.end()));
      } else {
        put(record, pair, "");
      }
    }
    return super.doProcess(record);
  }

  private void put(Record record, String key, String written) {
    String value = trim ? written.trim() : written;
    if (addEmptyStrings || !value.isEmpty()) {
      record.put(prefix.concat(trim ? key.trim() : key), value);
    }
  }
}
