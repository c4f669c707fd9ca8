package io.millrace.morphline.command.text;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Choices;
import io.millrace.morphline.host.Site;
import io.millrace.regex.WatchedText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Configs;
import org.kitesdk.morphline.shaded.com.google.code.regexp.Pattern;

/** Matches fields against patterns. It copies a record only where that could be noticed. */
public final class Grok extends BaseCommand {
  private enum Required {
    atLeastOnce,
    once,
    all
  }

  private record Group(String field, int number) {}

  private record Expression(String field, Matcher matcher, List<Group> groups) {}

  private final List<Expression> expressions = new ArrayList<>();
  private final boolean inPlace;
  private final boolean extract;
  private final Required required;
  private final boolean findSubstrings;
  private final boolean addEmptyStrings;
  private final WatchedText text = RegexLimit.watch();

  /** Field names and values, in turn. They wait here until every expression has matched. */
  private final List<String> captures = new ArrayList<>();

  public Grok(Site site) {
    super(site);
    Configs parameters = getConfigs();
    Config config = getConfig();
    GrokDictionary dictionary = GrokDictionary.of(site, parameters);
    for (Map.Entry<String, Object> entry :
        parameters.getEntrySet(
            parameters.getConfig(config, "expressions", ConfigFactory.empty()))) {
      expressions.add(expression(entry.getKey(), dictionary.compile(entry.getValue().toString())));
    }
    inPlace = parameters.getString(config, "extract", "").equals("inplace");
    extract = inPlace || parameters.getBoolean(config, "extract", true);
    required = Choices.of(parameters, config, "numRequiredMatches", Required.atLeastOnce);
    findSubstrings = parameters.getBoolean(config, "findSubstrings", false);
    addEmptyStrings = parameters.getBoolean(config, "addEmptyStrings", false);
    validateArguments();
  }

  private static Expression expression(String field, Pattern named) {
    List<Group> groups = new ArrayList<>();
    named
        .groupInfo()
        .forEach(
            (name, places) ->
                places.forEach(place -> groups.add(new Group(name, place.groupIndex() + 1))));
    return new Expression(field, named.pattern().matcher(""), groups);
  }

  @Override
  protected boolean doProcess(Record input) {
    captures.clear();
    for (Expression expression : expressions) {
      if (!match(expression, input)) {
        return false;
      }
    }
    if (inPlace && expressions.size() > 1) {
      return matchInTurn(input) && super.doProcess(input);
    }
    Record output = inPlace || !extract ? input : flow.writable(input);
    moveCapturesTo(output);
    return super.doProcess(output);
  }

  /** In place, an expression also sees what those before it have captured. */
  private boolean matchInTurn(Record record) {
    captures.clear();
    for (Expression expression : expressions) {
      if (!match(expression, record)) {
        return false;
      }
      moveCapturesTo(record);
    }
    return true;
  }

  private void moveCapturesTo(Record record) {
    for (int i = 0; i < captures.size(); i += 2) {
      record.put(captures.get(i), captures.get(i + 1));
    }
    captures.clear();
  }

  private boolean match(Expression expression, Record record) {
    List<Object> values = record.getFields().get(expression.field());
    Matcher matcher = expression.matcher();
    int matches = 0;
    int count = values.size();
    for (int i = 0; i < count; i++) {
      matcher.reset(text.of(values.get(i)));
      if (findSubstrings ? matcher.find() : matcher.matches()) {
        matches++;
        if (extract) {
          do {
            capture(expression);
          } while (findSubstrings && matcher.find());
        }
      }
    }
    return switch (required) {
      case atLeastOnce -> matches > 0;
      case once -> matches == 1;
      case all -> matches == count;
    };
  }

  private void capture(Expression expression) {
    for (Group group : expression.groups()) {
      String value = expression.matcher().group(group.number());
      if (value != null && (addEmptyStrings || !value.isEmpty())) {
        captures.add(group.field());
        captures.add(value);
      }
    }
  }
}
