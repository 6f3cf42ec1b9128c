#include "parsers/api/secrets.h"
#include "tests/unit/unit.h"

/* Also checks that a second masking changes nothing, since exports are loaded again. */
static void assert_masked(const char *text, const char *expected)
{
    Buffer once = {0}, twice = {0};

    secrets_add_masked(&once, span_of(text));
    secrets_add_masked(&twice, buffer_span(&once));
    CU_ASSERT(strcmp(text, expected) == 0 || secrets_may_be_in(span_of(text)));
    ASSERT_BUFFER(&once, expected);
    ASSERT_BUFFER(&twice, expected);
}

TEST(a_url_loses_its_credentials_and_query)
{
    assert_masked("curl https://ana:pw@host:8080/x?sig=a&b=c out", "curl https://host:8080/x out");
    assert_masked("git clone https://ghp_abc@host/r.git", "git clone https://host/r.git");
    assert_masked("'s3://id:a/b+c@bucket/x' y", "'s3://bucket/x' y");
    assert_masked("ftp://ana:p@ss@host/", "ftp://host/");
    assert_masked("get 'http://h/x?a=1' 'http://h/y?b=2'", "get 'http://h/x' 'http://h/y'");
    assert_masked("jdbc:sqlserver://h:1433;user=a;password=pw",
                  "jdbc:sqlserver://h:1433;user=a;password=***");
    assert_masked("curl https://ana:cut-sho", "curl https://");
}

TEST(variables_and_flags_lose_their_values)
{
    assert_masked("AWS_SECRET_ACCESS_KEY=a/b+c= run", "AWS_SECRET_ACCESS_KEY=*** run");
    assert_masked("export PGPASSWORD='a b'; psql", "export PGPASSWORD='***'; psql");
    assert_masked("docker run -e \"HF_TOKEN=a b\" x", "docker run -e \"HF_TOKEN=***\" x");
    assert_masked("setenv API_KEY2 abc", "setenv API_KEY2 ***");
    assert_masked("run --api-key abc --authToken=def -v", "run --api-key *** --authToken=*** -v");
    assert_masked("run --password \"a \\\" b\" in", "run --password \"***\" in");
    assert_masked("run --token \\\n  abc in", "run --token \\\n  *** in");
    assert_masked("[\"--token\", \"abc\"]", "[\"--token\", \"***\"]");
    assert_masked("java -Dfs.s3a.secret.key=abc", "java -Dfs.s3a.secret.key=***");
    assert_masked("connect(password = 'abc')", "connect(password = '***')");
}

TEST(settings_and_headers_lose_their_values)
{
    assert_masked("{\"api_key\":\"abc\",\"n\":1}", "{\"api_key\":\"***\",\"n\":1}");
    assert_masked("{\\\"token\\\": \\\"abc\\\"}", "{\\\"token\\\": \\\"***\\\"}");
    assert_masked("user: ana\npassword: abc\n", "user: ana\npassword: ***\n");
    assert_masked("-H 'Authorization: Bearer abc' u", "-H 'Authorization: Bearer ***' u");
    assert_masked("-H \"X-Api-Key:abc\" u", "-H \"X-Api-Key:***\" u");
}

TEST(ordinary_text_is_left_alone)
{
    static const char *const texts[] = {
        "train --tokenizer bert --max_tokens=5 monkey=1",
        "KeyError: 'sample'",
        "Token::parse(key == other)",
        "WORKFLOW:GET_KEY:ALIGN",
        "mysqldump --no-password db",
        "run --use-token --verbose",
        "API_KEY= run",
        "http://[::1]:80/a@b and http://h:80/c@d",
        "connecting to http://host:$PORT",
        "is it there?",
    };

    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_masked(texts[i], texts[i]);
}
