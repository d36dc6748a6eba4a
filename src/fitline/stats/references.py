"""The works that a paper's methods may cite, by the words that cite them."""

REFERENCES = {
    "Bell and McCaffrey 2002": "Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors "
    "for linear regression with multi-stage samples. Survey Methodology 28, 169–181.",
    "Davies 1987": "Davies, R. B. (1987). Hypothesis testing when a nuisance parameter is present only under "
    "the alternative. Biometrika 74, 33–43.",
    "Deming 1943": "Deming, W. E. (1943). Statistical Adjustment of Data. Wiley.",
    "Durbin and Watson 1950": "Durbin, J. and Watson, G. S. (1950). Testing for serial correlation in least "
    "squares regression: I. Biometrika 37, 409–428.",
    "Fieller 1954": "Fieller, E. C. (1954). Some problems in interval estimation. Journal of the Royal "
    "Statistical Society B 16, 175–185.",
    "Hall and Sheather 1988": "Hall, P. and Sheather, S. J. (1988). On the distribution of a Studentized "
    "quantile. Journal of the Royal Statistical Society B 50, 381–391.",
    "Helsel and Frans 2006": "Helsel, D. R. and Frans, L. M. (2006). Regional Kendall test for trend. "
    "Environmental Science & Technology 40, 4066–4073.",
    "Hinkley 1971": "Hinkley, D. V. (1971). Inference in two-phase regression. Journal of the American "
    "Statistical Association 66, 736–743.",
    "Hirsch and others 1982": "Hirsch, R. M., Slack, J. R. and Smith, R. A. (1982). Techniques of trend "
    "analysis for monthly water quality data. Water Resources Research 18, 107–121.",
    "Holm 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics 6, 65–70.",
    "Huber 1964": "Huber, P. J. (1964). Robust estimation of a location parameter. Annals of Mathematical "
    "Statistics 35, 73–101.",
    "Huber 1973": "Huber, P. J. (1973). Robust regression: asymptotics, conjectures and Monte Carlo. Annals "
    "of Statistics 1, 799–821.",
    "Hudson 1966": "Hudson, D. J. (1966). Fitting segmented curves whose join points have to be estimated. "
    "Journal of the American Statistical Association 61, 1097–1129.",
    "ICH 2023": "ICH (2023). Validation of Analytical Procedures Q2(R2). International Council for "
    "Harmonisation.",
    "Koenker 1981": "Koenker, R. (1981). A note on studentizing a test for heteroscedasticity. Journal of "
    "Econometrics 17, 107–112.",
    "Koenker and Bassett 1978": "Koenker, R. and Bassett, G. (1978). Regression quantiles. Econometrica 46, "
    "33–50.",
    "Linnet 1990": "Linnet, K. (1990). Estimation of the linear relationship between the measurements of "
    "two methods with proportional errors. Statistics in Medicine 9, 1463–1473.",
    "MacKinnon and White 1985": "MacKinnon, J. G. and White, H. (1985). Some heteroskedasticity-consistent "
    "covariance matrix estimators with improved finite sample properties. Journal of Econometrics 29, "
    "305–325.",
    "Mann 1945": "Mann, H. B. (1945). Nonparametric tests against trend. Econometrica 13, 245–259.",
    "Passing and Bablok 1983": "Passing, H. and Bablok, W. (1983). A new biometrical procedure for testing "
    "the equality of measurements from two different analytical methods. Journal of Clinical Chemistry and "
    "Clinical Biochemistry 21, 709–720.",
    "Pitman 1939": "Pitman, E. J. G. (1939). A note on normal correlation. Biometrika 31, 9–12.",
    "Powell 1991": "Powell, J. L. (1991). Estimation of monotonic regression models under quantile "
    "restrictions. In Nonparametric and Semiparametric Methods in Econometrics and Statistics, 357–384. "
    "Cambridge University Press.",
    "Prais and Winsten 1954": "Prais, S. J. and Winsten, C. B. (1954). Trend estimators and serial "
    "correlation. Cowles Commission Discussion Paper, Statistics 383.",
    "Santer and others 2000": "Santer, B. D., Wigley, T. M. L., Boyle, J. S. and others (2000). Statistical "
    "significance of trends and trend differences in layer-average atmospheric temperature time series. "
    "Journal of Geophysical Research 105, 7337–7356.",
    "Satterthwaite 1946": "Satterthwaite, F. E. (1946). An approximate distribution of estimates of "
    "variance components. Biometrics Bulletin 2, 110–114.",
    "Schmeiser 1982": "Schmeiser, B. (1982). Batch size effects in the analysis of simulation output. "
    "Operations Research 30, 556–568.",
    "Sen 1968": "Sen, P. K. (1968). Estimates of the regression coefficient based on Kendall's tau. Journal "
    "of the American Statistical Association 63, 1379–1389.",
    "Theil 1950": "Theil, H. (1950). A rank-invariant method of linear and polynomial regression analysis. "
    "Proceedings of the Koninklijke Nederlandse Akademie van Wetenschappen 53, 386–392.",
    "Warton and others 2006": "Warton, D. I., Wright, I. J., Falster, D. S. and Westoby, M. (2006). "
    "Bivariate line-fitting methods for allometry. Biological Reviews 81, 259–291.",
    "Welch 1947": "Welch, B. L. (1947). The generalization of 'Student's' problem when several different "
    "population variances are involved. Biometrika 34, 28–35.",
    "York and others 2004": "York, D., Evensen, N. M., López Martínez, M. and De Basabe Delgado, J. (2004). "
    "Unified equations for the slope, intercept, and standard errors of the best straight line. American "
    "Journal of Physics 72, 367–375.",
}


def cited_in(text: str) -> list[str]:
    return [reference for citation, reference in REFERENCES.items() if citation in text]
