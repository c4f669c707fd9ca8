package io.millrace.morphline.command.text;

import com.google.common.base.Splitter;
import com.typesafe.config.Config;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import io.millrace.regex.WatchedText;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Configs;

/** Cuts each value of a field into pieces, which go to one field or each to its own. */
public final class Split extends BaseCommand {
  private final String inputField;
  private final @Nullable String outputField;
  private final List<String> outputFields;
  private final boolean addEmptyStrings;
  private final boolean isRegex;
  private final Splitter splitter;
  private final WatchedText text = RegexLimit.watch();

  public Split(Site site) {
    super(site);
    Configs parameters = getConfigs();
    Config config = getConfig();
    GrokDictionary dictionary = GrokDictionary.of(site, parameters);
    inputField = parameters.getString(config, "inputField");
    outputField = parameters.getString(config, "outputField", null);
    outputFields = parameters.getStringList(config, "outputFields", List.of());
    if (config.hasPath("outputField") == config.hasPath("outputFields")) {
      throw new IllegalArgumentException("define either outputField or outputFields, and not both");
    }
    addEmptyStrings = parameters.getBoolean(config, "addEmptyStrings", false);
    isRegex = parameters.getBoolean(config, "isRegex", false);
    String separator = parameters.getString(config, "separator");
    int limit = parameters.getInt(config, "limit", -1);
    Splitter cuts =
        isRegex ? Splitter.on(dictionary.compile(separator).pattern()) : Splitter.on(separator);
    cuts = parameters.getBoolean(config, "trim", true) ? cuts.trimResults() : cuts;
    // Among outputFields, an empty piece still takes its place.
    cuts = addEmptyStrings || outputField == null ? cuts : cuts.omitEmptyStrings();
    splitter = limit > 0 ? cuts.limit(limit) : cuts;
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record record) {
    for (Object value : record.getFields().get(inputField)) {
      int place = 0;
      for (String piece : splitter.split(isRegex ? text.of(value) : value.toString())) {
        if (outputField != null) {
          record.put(outputField, piece);
        } else if (place == outputFields.size()) {
          break;
        } else {
          String field = outputFields.get(place++);
          if (!field.isEmpty() && (addEmptyStrings || !piece.isEmpty())) {
            record.put(field, piece);
          }
        }
      }
    }
    return super.doProcess(record);
  }
}
