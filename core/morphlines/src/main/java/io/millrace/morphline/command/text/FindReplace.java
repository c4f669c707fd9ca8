package io.millrace.morphline.command.text;

import com.typesafe.config.Config;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import io.millrace.regex.WatchedText;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import org.apache.commons.lang3.Strings;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Configs;

/** Replaces a text or a pattern in each value of a field. */
public final class FindReplace extends BaseCommand {
  private final String field;
  private final UnaryOperator<Object> edit;

  public FindReplace(Site site) {
    super(site);
    Configs parameters = getConfigs();
    Config config = getConfig();
    GrokDictionary dictionary = GrokDictionary.of(site, parameters);
    field = parameters.getString(config, "field");
    String pattern = parameters.getString(config, "pattern");
    String replacement = parameters.getString(config, "replacement");
    boolean once = parameters.getBoolean(config, "replaceFirst", false);
    if (parameters.getBoolean(config, "isRegex", false)) {
      var named = dictionary.compile(pattern);
      edit = replacing(named.pattern().matcher(""), named.replaceProperties(replacement), once);
    } else {
      edit = value -> Strings.CS.replace(value.toString(), pattern, replacement, once ? 1 : -1);
    }
    validateArguments();
  }

  private static UnaryOperator<Object> replacing(Matcher regex, String replacement, boolean once) {
    WatchedText text = RegexLimit.watch();
    return once
        ? value -> regex.reset(text.of(value)).replaceFirst(replacement)
        : value -> regex.reset(text.of(value)).replaceAll(replacement);
  }

  @Override
  protected boolean doProcess(Record record) {
    record.getFields().get(field).replaceAll(edit);
    return super.doProcess(record);
  }
}
