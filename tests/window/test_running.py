def test_the_window_opens_on_a_separated_scene(window):
    assert window.model.cursor == 19
    assert window.model.outcome.scores.mean_sir > 10
